import pytest

from faultatlas_miner.parse.issue import parse_issue
from faultatlas_miner.parse.repeats import MAX_FAILURES
from faultatlas_miner.records import Comment, Issue, Link
from tests import fuzz, hostile
from tests.trackers import quota, traceback, windows


def thread(body, *comments, title=""):
    replies = tuple(Comment(text, author) for author, text in comments)
    return Issue(body, title, "example/paddle", 1, author="reporter", comments=replies)


def test_a_reply_that_quotes_the_stack_is_no_new_report(paddle):
    quoted = "\n".join(f"> {line}" for line in windows(3).split("\n"))
    parsed = parse_issue(thread(windows(3), ("helper", f"{quoted}\n\nWhich release?"), ("other", quota("a"))), paddle)
    assert [(failure.part, failure.comment) for failure in parsed.failures] == [("body", None), ("comment", 1)]


def test_a_fuller_paste_in_a_comment_replaces_the_message_alone(paddle):
    parsed = parse_issue(
        thread("KeyError: 'a long label name'", ("reporter", traceback("KeyError: 'a long label name'"))), paddle
    )
    assert [len(failure.frames) for failure in parsed.failures] == [1]


def test_an_error_only_in_the_title(paddle):
    title = "求助 ValueError: (InvalidArgument) Axis is too large. [Hint: Expected axis < ra"
    [failure] = parse_issue(thread("如题", title=title), paddle).failures
    assert (failure.part, failure.error_code, failure.message) == ("title", "InvalidArgument", "Axis is too large.")
    assert failure.truncated


def test_a_title_completes_a_stack_that_lost_its_last_line(paddle):
    [failure] = parse_issue(thread(traceback(""), title="KeyError: 'tag'"), paddle).failures
    assert (failure.exception, len(failure.frames)) == ("KeyError", 1)


def test_a_title_that_retells_the_body_is_not_counted(paddle):
    assert len(parse_issue(thread(windows(3), title="ValueError: wrong windows when folding"), paddle).failures) == 1


def test_only_the_reporter_states_the_version(paddle):
    issue = thread("It fails.", ("helper", "Try paddle 2.6.2"), ("reporter", "我的 paddle 版本是 2.4.1"))
    assert parse_issue(issue, paddle).environment.framework_version == "2.4.1"


@pytest.mark.parametrize(
    ("text", "version"),
    [
        ("paddlepaddle-gpu==2.4.1.post117", "2.4.1"),
        ("用的是Paddle2.0rc1", "2.0rc1"),
        ("### Paddle version\n\n3.1.0\n", "3.1.0"),
        ("我装的是2.3版本的paddle", "2.3"),
        ("paddlepaddle_gpu-2.3.0-cp37-cp37m-linux_x86_64.whl", "2.3.0"),
        (">>> paddle.__version__\n'0.0.0'", "0.0.0"),
        ("deprecated since Paddle 2.0.0\nPaddle version: 2.4.2", "2.4.2"),
        ("Paddle 2.0以后还能用吗？我装的是 paddlepaddle-xpu 2.6.1", "2.6.1"),
        ("It worked on paddle 2.4.2, but after upgrading to paddle 2.6.0 it fails", "2.6.0"),
        ("请提供您的PaddlePaddle版本号，例如1.1或CommitID 1.6.2", "1.6.2"),
        ("Name: paddlepaddle\nVersion: 2.6.1", "2.6.1"),
        ("paddle 2.6.2 正常，3.0.0 报错", "3.0.0"),
        ("paddle 2.6.2 works, but 3.1.0 crashes", "3.1.0"),
        ("paddle 2.6.2 works on the CPU, but not on the GPU", "2.6.2"),
        ("I upgraded from Paddle 2.5 to 3.0 and now get this", "3.0"),
        ("paddle从2.4.2升级到2.6.1后报错", "2.6.1"),
        ("Uninstalling paddlepaddle-2.4.2:\nSuccessfully installed numpy-1.26.4 paddlepaddle-3.0.0", "3.0.0"),
        ("paddle 2.6.2可以安装，但是3.10的python下import报错", "2.6.2"),
        ("paddle 2.6.2 正常，2.7.0 的paddleocr报错", "2.6.2"),
        ("paddle 2.6.2 crashes. After downgrading paddle from 2.6.2 to 2.5.2 it works", "2.6.2"),
        ("paddlepaddle 3.3.1 fails. Workaround:\nSuccessfully installed paddlepaddle-3.2.2", "3.3.1"),
        ("I'm on paddle 2.5.2 and cannot upgrade. Should I move paddle 2.5.2 to 3.0.0?", "2.5.2"),
        ("paddle 2.5.2 报错，升级到paddle 3.0.0后解决", "2.5.2"),
        ("I use paddle 2.5.2. Do I have to upgrade to paddle 3.0.0?", "2.5.2"),
        ("如果用 paddle 2.5.1 就报错", "2.5.1"),
        ("paddle 3.5x slower; paddle: 3.4 ms; loss in paddle 0.71", None),
        ("PaddleOCR 2.7, paddle-lite 2.11, paddlex==3.0.0", None),
        ("/opt/paddle-1.8/lib/python3.7", None),
        ("pip install 'paddlepaddle>=2.4'", None),
        ("PaddlePaddle版本：\n2）CPU：", None),
    ],
)
def test_framework_version(text, version, paddle):
    assert parse_issue(Issue(text), paddle).environment.framework_version == version


def test_a_screenshot_counts_only_without_error_text(paddle):
    picture = "![log](https://example.com/1.png)"
    assert parse_issue(Issue(picture), paddle).screenshot_only
    assert not parse_issue(Issue(f"{picture}\n{windows(1)}"), paddle).screenshot_only
    assert not parse_issue(Issue("No picture!"), paddle).screenshot_only


@pytest.mark.parametrize(
    ("comment", "links"),
    [
        ("Duplicate of #12", [Link("duplicate", "example/paddle#12")]),
        ("和issue27是同一个问题", [Link("duplicate", "example/paddle#27")]),
        ("已通过 https://github.com/Other/Repo/pull/9 进行了修复", [Link("fix", "other/repo#9")]),
        ("Duplicate of #9, fixed by #10", [Link("duplicate", "example/paddle#9"), Link("fix", "example/paddle#10")]),
        ("重复运行 issue 3 次", []),
        ("#9 什么时候修好了", []),
        ("This was not fixed by #9", []),
        ("> Duplicate of #12", []),
    ],
)
def test_links(comment, links, paddle):
    assert list(parse_issue(thread("", ("helper", comment)), paddle).links) == links


def test_every_frame_of_a_deep_stack_is_kept(paddle):
    text = traceback("KeyError: 1", *(f"m{n}.py:f{n}" for n in range(20_000)))
    [failure] = parse_issue(Issue(text), paddle).failures
    assert (len(failure.frames), failure.frames[0].function) == (20_001, "f19999")


def test_the_number_of_failures_is_bounded(paddle):
    text = "\n".join(traceback(f"KeyError: {'abcdefghij'[n % 10] * (n + 3)}", *["m.py:f"] * n) for n in range(200))
    assert 1 < len(parse_issue(Issue(text), paddle).failures) <= MAX_FAILURES


def test_repeated_pieces_break_nothing(paddle):
    for _, text in hostile.texts(paddle, 2000):
        fuzz.check_parser(text, paddle)


def test_a_short_fuzz():
    assert all(fuzz.run_case(seed) >= 0 for seed in (*range(300), 3100))
