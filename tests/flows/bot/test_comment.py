"""Nothing that a reporter wrote can act, or give anything away, in the bot's comment."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from faultatlas_flows.bot.comment import about_match, language_of, quote
from faultatlas_miner.parse.issue import parse_issue
from faultatlas_miner.records import Failure, Issue
from tests.github.fixtures import shape_error

PIECES = ("```", "`", "~~~", "\n", "\r", "\u2028", " ", "@someone", "#12", "<img src=x>", "[a](b)", "<!--", "x")


@settings(deadline=None)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_a_quote_is_one_line_in_one_fence(message):
    text = about_match("en", Failure(exception="ValueError", message=message), ["#1"], None)
    tokens = MarkdownIt().parse(text)
    [fence] = [token.content for token in tokens if token.type == "fence"]
    assert (len(fence.splitlines()), "@" in text, "#12" in text) == (1, False, False)
    assert [token.content for token in tokens if token.type == "inline"][1] == "Earlier reports: #1"


@pytest.mark.parametrize(
    ("line", "quoted"),
    [
        ("Cannot open /home/alice/work/model.pdmodel, check it", "Cannot open …/model.pdmodel, check it"),
        (r"No such file: 'C:\Users\Li Wei\Desktop\a.jpg'", "No such file: '…'"),
        ("No such directory: '/data/users/alice'", "No such directory: '…'"),
        ("No such directory: '/home/john.smith'", "No such directory: '~'"),
        ("No such directory: '/mnt/nfs/john.smith'", "No such directory: '…'"),
        ("The path (/data/Acme Big Project/li wei/best) is gone", "The path (…) is gone"),
        ("The path (李伟/项目/best) is gone", "The path (…) is gone"),
        ("No such file: 'li wei/my photo.jpg'", "No such file: '…'"),
        ("can't open data/li wei/a.onnx, it's gone", "can't open …/a.onnx, it's gone"),
        ("无法打开：/data/alice/a.txt", "无法打开：…"),
        ("出错，打开/data/alice/a.txt", "出错，…"),
        ("cannot reach http://me:pw@build.example/x now", "cannot reach (address) now"),
        ("connect to 10.2.3.4:6170 or gpu-07:6170 failed", "connect to (host) or (host) failed"),
        ("no route to store.corp.example.com", "no route to (host)"),
        ("key ghp_" + "a1" * 18, "key ghp_" + "*" * 36),
        ("received capacity:1024 != in_size:80", "received capacity:1024 != in_size:80"),
        ("No module named 'paddle.fluid.io'", "No module named 'paddle.fluid.io'"),
        ("x_dims[1]:3 != y_dims[0]:1024 in input/output", "x_dims[1]:3 != y_dims[0]:1024 in input/output"),
    ],
)
def test_a_quote_names_no_secret_person_folder_or_machine(line, quoted):
    assert quote(line) == quoted


@pytest.mark.parametrize(
    ("title", "body", "language"),
    [
        ("matmul fails", f"### bug描述 Describe the Bug\n\n{shape_error()}", "en"),
        ("matmul fails", shape_error(home="/home/张三").replace("```", ""), "en"),
        ("matmul ValueError", f"### bug描述 Describe the Bug\n\n请问怎么解决\n{shape_error()}", "zh"),
        ("报错", "", "zh"),
        ("学習でエラーが出ます", "", "en"),
    ],
)
def test_the_language_is_that_of_the_reporters_own_words(paddle, title, body, language):
    issue = Issue(body, title)
    assert language_of(issue, parse_issue(issue, paddle).failures) == language
