import gzip
import json
from datetime import datetime

import pytest

from faultatlas_miner.sources import json_rows, limits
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
    "chinese times.csv": sheet(HEADER, ",", "2024/1/2 星期二 上午8:30", "2024年1月31日 8时30分00秒"),
    "sep line.csv": "sep=;\n" + sheet(PRETTY, ";", *ISO),
    "pages of arrays.json": json.dumps([REST[:1], REST[1:]]),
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


def test_an_afternoon_under_a_partly_chinese_header(tmp_path):
    [issue], _ = read(tmp_path / "a.csv", "备注;Body;创建 Created\n无;a,b;2024/1/2 下午 3:05")
    assert (issue.body, issue.created_at) == ("a,b", datetime(2024, 1, 2, 15, 5))
    assert read(tmp_path / "a.csv", "备注;Body\n无;a,b")[0][0].body == "a,b"


@pytest.mark.parametrize("form", ["{}.txt", '{{"body": "{}"}}.jsonl', "body\n{}.csv"])
@pytest.mark.parametrize(
    ("encoding", "body"),
    [
        ("gbk", "段错误"),
        ("gbk", "錦"),
        ("utf-16", "段错误"),
        ("utf-16-le", "KeyError: 1"),
        ("utf-16-be", "KeyError: 1"),
    ],
)
def test_another_encoding_is_named_not_guessed(form, encoding, body, tmp_path):
    content, _, suffix = form.format(body).rpartition(".")
    issues, files = read(tmp_path / f"log.{suffix}", content.encode(encoding))
    assert (issues, ["--encoding" in problem for problem in files.problems]) == ([], [True])
    assert read(tmp_path / f"log.{suffix}", encoding=encoding)[0][0].body == body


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


def numbered(count=5):
    return [{"number": n, "body": f"text {n}", "comments": [{"body": "a comment"}]} for n in range(1, count + 1)]


LAYOUTS = {
    "lines.jsonl": lambda rows: "".join(json.dumps(row) + "\n" for row in rows),
    "by line.json": lambda rows: "[" + ",\n".join(map(json.dumps, rows)) + "]",
    "indented.json": lambda rows: json.dumps(rows, indent=2),
    "objects.json": lambda rows: "".join(json.dumps(row, indent=2) + "\n" for row in rows),
    "sheet.csv": lambda rows: "number,body\n" + "".join(f'{row["number"]},"{row["body"]}"\n' for row in rows),
}
THIRD_ROW_STARTS = {"lines.jsonl": 3, "by line.json": 3, "indented.json": 20, "objects.json": 19, "sheet.csv": 4}


@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize(
    ("damage", "cause"),
    [(b'te\xb6xt 3"', "--encoding"), (b"text 3", "not "), (b'te"xt 3"', "not ")],
    ids=["byte", "open quote", "stray quote"],
)
def test_a_broken_row_costs_no_other(name, damage, cause, tmp_path):
    issues, files = read(tmp_path / name, LAYOUTS[name](numbered()).encode().replace(b'text 3"', damage))
    assert [(issue.number, issue.body) for issue in issues] == [(n, f"text {n}") for n in (1, 2, 4, 5)]
    [problem] = files.problems
    assert problem.startswith(f"{tmp_path / name}:{THIRD_ROW_STARTS[name]}: ")
    assert cause in problem


def test_a_fault_in_an_array_on_one_line_says_what_is_lost(tmp_path):
    pages = json.dumps(numbered()).replace('text 3"', "") + "\n" + json.dumps([{"number": 9, "body": ""}])
    issues, files = read(tmp_path / "a.json", pages)
    assert [issue.number for issue in issues] == [1, 2, 9]
    assert [problem.endswith("the rest of its array is not read") for problem in files.problems] == [True]


@pytest.mark.parametrize("layout", [*LAYOUTS, "one line.json"])
@pytest.mark.parametrize("piece", [1, 7, 64])
def test_it_does_not_matter_where_a_read_ends(layout, piece, tmp_path, monkeypatch):
    rows = [row | {"closed_at": None, "title": "崩溃😀" * row["number"], "locked": False} for row in numbered(30)]
    whole, _ = read(tmp_path / layout, LAYOUTS.get(layout, json.dumps)(rows))
    monkeypatch.setattr(json_rows, "_PIECE", piece)
    issues, files = read(tmp_path / layout)
    assert (len(whole), issues, files.problems) == (30, whole, [])


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_gzip_that_is_cut_off_keeps_its_whole_rows(name, tmp_path):
    text = LAYOUTS[name](numbered(50)).encode()
    packed = gzip.compress(text, compresslevel=0)
    issues, files = read(tmp_path / f"{name}.gz", packed[: packed.index(b"text 41") + 3])
    # A row that is spread over lines is read ahead of, so the last whole one may go with the cut.
    least = 39 if name in ("indented.json", "objects.json") else 40
    assert [issue.body for issue in issues] == [f"text {n}" for n in range(1, max(len(issues), least) + 1)]
    assert len(issues) <= 40
    assert files.problems == [f"{tmp_path / name}.gz: the gzip data is cut off or damaged, so the rest is not read"]


@pytest.mark.parametrize(
    ("limit", "name", "content", "kept"),
    [
        ("LONGEST_BODY", "a.md", "x" * 51, 0),
        ("LONGEST_ROW", "a.jsonl", f'{{"body": "{"x" * 200_000}"}}\n{{"body": ""}}', 1),
        ("LONGEST_ROW", "a.json", json.dumps([{"body": ""}] * 20 + [{"body": "x" * 50}]), 20),
        ("LONGEST_ROW", "a.csv", 'body\na\n"' + "x\n" * 50, 1),
        ("LONGEST_LIST", "a.jsonl", json.dumps({"body": "", "comments": [{}] * 51}), 0),
        ("LONGEST_LIST", "a.csv", f"body,labels\na,{'x;' * 51}", 0),
        ("MOST_OBJECTS", "a.jsonl", json.dumps({"body": "", "other": [{}] * 51}) + '\n{"body": ""}' * 60, 60),
        ("MOST_ROWS", "a.jsonl", '{"body": ""}\n' * 60, 50),
        ("MOST_BAD_ROWS", "a.jsonl", "oops\n" * 60 + '{"body": ""}', 0),
        ("MOST_EMPTY_ROWS", "a.csv", "body\na" + "\n" * 60, 1),
        ("LARGEST_FILE", "a.jsonl", '{"body": ""}\n' * 5, 0),
        ("LARGEST_FILE", "a.jsonl.gz", gzip.compress(b'{"body": ""}\n' * 5, mtime=0), 0),
    ],
    ids=lambda value: str(value)[:15],
)
def test_a_limit_is_named(limit, name, content, kept, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, limit, 50)
    issues, files = read(tmp_path / name, content)
    assert len(issues) == kept
    assert "the limit of 50 " in files.problems[0]


@pytest.mark.parametrize("filling", [b"x", b"\n", b'{"body":""}\n'])
def test_a_gzip_bomb_is_refused_before_its_first_row(filling, tmp_path):
    bomb = gzip.compress(b'{"body":""}\n') + gzip.compress(filling * (2_000_000 // len(filling))) * 10
    issues, files = read(tmp_path / "a.jsonl.gz", bomb)
    assert (issues, files.problems) == ([], [f"{files.paths[0]}: unpacks to more than the limit of 200 times its size"])


def test_much_other_data_in_a_folder_is_only_skipped(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BAD_ROWS", 5)
    (tmp_path / "metrics.jsonl").write_text('{"loss": 1}\n' * 9)
    issues, files = read(tmp_path)
    assert (issues, files.skipped_files, files.problems) == ([], 1, [])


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
