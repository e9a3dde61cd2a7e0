import gzip
import json
from datetime import datetime

import pytest

from faultatlas_miner.sources import formats, rows
from faultatlas_miner.sources.files import IssueFiles, latest

REST = [
    {
        "number": number,
        "title": "崩溃; again",
        "body": 'line "one",\nline two',
        "user": {"login": "wen"},
        "state": "open",
        "labels": [{"name": "bug"}],
        "created_at": f"2024-01-{day}T08:30:00Z",
        "html_url": f"https://github.com/a/b/issues/{number}",
        "pull_request": None,
    }
    for number, day in ((1, "02"), (1200, "31"))
]
GH = [
    {"author": r["user"], "createdAt": r["created_at"], "url": r["html_url"], "state": "OPEN"}
    | {key: r[key] for key in ("number", "title", "body", "labels")}
    for r in REST
]
LINES = "".join(json.dumps(row) + "\n" for row in REST)
CELLS = '"崩溃; again"{0}"line ""one"",\nline two"{0}wen{0}open{0}bug{0}https://github.com/a/b/issues/'


def sheet(header, delimiter, first, second, number="1200"):
    cells = CELLS.format(delimiter)
    lines = (header.split(","), ("1", f"{cells}1", first), (number, f"{cells}1200", second))
    return "".join(delimiter.join(line) + "\n" for line in lines)


HEADER = "number,title,body,author,state,labels,url,created_at"
PRETTY = "Issue Number,Issue Title,Issue Body,Author,STATE,Labels,URL,Created"
ISO = ("2024-01-02T08:30:00Z", "2024-01-31 16:30:00+08:00")
FORMS = {
    "bom and crlf.jsonl": "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
    "array.json": json.dumps(REST),
    "indented.json": json.dumps(REST, indent=2),
    "joined arrays.json": json.dumps(REST[:1]) + json.dumps(REST[1:]),
    "joined objects.json": "".join(json.dumps(row, indent=1) for row in REST),
    "array by line.json": "[" + ",\n".join(map(json.dumps, REST)) + "]",
    "gh.json": json.dumps(GH),
    "search.json": json.dumps({"total_count": 2, "items": REST}),
    "plain.csv": sheet(HEADER, ",", *ISO),
    "titled.CSV": "\ufeffOpen issues;;\n\n"
    + sheet(PRETTY, ";", "02.01.2024 08:30", "31.01.2024 08:30", "1.200")
    + ";;;\n",
    "day first.csv": sheet(HEADER, ",", "02/01/2024 08:30", "31/01/2024 08:30").replace("\n", "\r\n"),
    "month first.tsv": sheet(HEADER, "\t", "1/2/24 8:30 AM", "1/31/24 8:30 AM", "#1200"),
    "unformatted cells.csv": sheet(HEADER, ",", "45293.354166667", "45322.354166667", "1.2E+03"),
    "chinese dates.csv": sheet(HEADER, ",", "2024年1月2日 08:30", "2024/1/31 08:30", "1200.0"),
}


def read(path, content=None, **options):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    files = IssueFiles([path], **options)
    return list(files), files


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_issues(name, tmp_path):
    clean, _ = read(tmp_path / "clean.jsonl", LINES)
    assert (clean[1].key, clean[1].author, clean[1].created_at) == ("a/b#1200", "wen", datetime(2024, 1, 31, 8, 30))
    for path, content in ((name, FORMS[name]), (f"{name}.gz", gzip.compress(FORMS[name].encode()))):
        issues, files = read(tmp_path / path, content)
        assert (issues, files.problems) == (clean, [])


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
def test_another_encoding_is_named_not_guessed(encoding, tmp_path):
    _, files = read(tmp_path / "log.txt", "段错误".encode(encoding))
    assert "--encoding" in files.problems[0]
    assert read(tmp_path / "log.txt", encoding=encoding)[0][0].body == "段错误"


@pytest.mark.parametrize(
    ("name", "content", "good", "problem"),
    [
        ("a.jsonl", '{"body": "a"}\n{"body": \n{"body": "c"}', 2, "a.jsonl:2: not JSON"),
        ("a.jsonl", '{"body": "a"}\n{"title": "b"}', 1, "a.jsonl:2: no `body`"),
        ("a.jsonl", '{"body": "a", "number": "x"}\n{"body": null}', 1, "a.jsonl:1: `number` is 'x'"),
        ("a.json", '[\n{"body": "a"},\n{"body": "b', 1, "a.json:3: not JSON"),
        ("a.json", '{"name": "settings"}', 0, "a.json:1: no `body`"),
        (
            "a.csv",
            "body,created\na,01/02/2024\nb,2024-01-02",
            1,
            "a.csv:2: '01/02/2024' could have the day or the month",
        ),
        ("a.csv", "body,number\na,b,1\nc,2", 1, "a.csv:2: 3 cells under 2 headers"),
        ("a.csv", 'body\na\n"b\nc', 1, "a.csv:3: a quote is not closed"),
        ("a.csv", "name,age\nx,1", 0, "no header with a `body` column"),
        ("a.jsonl.gz", "not gzip", 0, "Not a gzipped file"),
        ("a.json", "\n", 0, "the file is empty"),
        ("a.csv", "body,created\na,Jan 2 2024 10:00 CST\nb,Jan 2 2024 10:00 UTC", 1, "time zone CST"),
        ("a.csv", f"body,created\na,1 {'9' * 40}h 2", 0, "is not a date"),
        ("a.xlsx", "PK", 0, "save it as CSV or JSON"),
    ],
)
def test_a_fault_is_named_and_the_rest_is_kept(name, content, good, problem, tmp_path):
    issues, files = read(tmp_path / name, content)
    assert len(issues) == good
    [message] = files.problems
    assert problem in message


def test_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "LONGEST_BODY", 20)
    monkeypatch.setattr(formats, "LONGEST_DOCUMENT", 100)
    assert "limit of 20" in read(tmp_path / "a.md", "x" * 21)[1].problems[0]
    assert "limit of 100" in read(tmp_path / "a.json", json.dumps([{"body": "x"}] * 20))[1].problems[0]


def test_a_folder(tmp_path):
    for name, content in {
        "x/1.md": "a",
        "y/1.md": "b",
        "truth.json": '{"a": 1}',
        "1.png": "",
        ".git/c.txt": "c",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    (tmp_path / "z.jsonl").write_text('{"body": "c"}\n{"body": "d"}\n{"body": "e", "pull_request": {"url": "u"}}')
    issues, files = read(tmp_path)
    assert [issue.body for issue in latest(issues)] == ["a", "b", "c", "d"]
    assert (files.skipped_files, files.pull_requests, files.problems) == (2, 1, [])


def test_half_a_surrogate_pair_is_replaced(tmp_path):
    assert read(tmp_path / "a.json", r'{"body": "a\ud83d\u0000"}')[0][0].body == "a?\x00"
