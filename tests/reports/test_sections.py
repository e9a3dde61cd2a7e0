import re
from html.parser import HTMLParser

import pytest

from faultatlas_reports import search, sections
from faultatlas_reports.rendering import code_span, render
from faultatlas_reports.weekly import Weekly
from tests.reports.tracker import Tracker

MARKUP = '"><img src=x onerror=alert(1)></script> ``` @octocat [x](javascript:alert(1)) 维度不匹配 /home/alice/a.py'
SECTIONS = (sections.attention, sections.trends, sections.verdicts, sections.reviews, sections.classes, sections.gaps)


class Page(HTMLParser):
    def __init__(self, weekly: Weekly) -> None:
        super().__init__()
        self.tags: list[tuple[str, dict[str, str | None]]] = []
        self.text = ""
        self.source = "".join(section(weekly).html for section in SECTIONS)
        self.feed(self.source)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data: str) -> None:
        self.text += data

    def values(self, attribute: str) -> list[str]:
        return [value for _, attributes in self.tags if (value := attributes.get(attribute))]


@pytest.fixture
def marked_up(tracker: Tracker) -> Weekly:
    tracker.issue(None, 3)
    key = tracker.issue("a", text=MARKUP, url="javascript:alert(1)", version=MARKUP)
    tracker.issue("a", text=MARKUP, repo=MARKUP, url="https://example.com/a)[b](javascript:alert(1)")
    tracker.issue("a", text=MARKUP, repo=None, number=None, path="/home/alice/@octocat <img>.txt")
    tracker.script("a", key, {"2.6.2": "reproduced", "3.0.0": "passed"}, code=MARKUP, fixed_in="3.0.0")
    tracker.status("a", "fixed", fixed_in="3.0.0")
    tracker.add("links", issue_key=key, relation="fix", target=MARKUP)
    return tracker.weekly()


def test_issue_text_stays_text_in_the_page(marked_up: Weekly) -> None:
    page = Page(marked_up)
    assert not {"img", "script"} & {tag for tag, _ in page.tags}
    assert not page.values("onerror")
    assert {link for link in page.values("href") if link[0] != "#"} == {"https://github.com/acme/paddle/issues/2"}
    assert MARKUP.partition(" /home")[0] in page.text
    assert "alice" not in page.source


def test_issue_text_stays_in_code_spans_in_the_summary(marked_up: Weekly) -> None:
    summary = render("summary.md", weekly=marked_up)
    outside = re.sub(r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)", "", summary)
    assert "维度不匹配" in summary
    assert not re.search("@|<|javascript|`", outside)
    assert "alice" not in summary


@pytest.mark.parametrize(("text", "span"), [("a\n\n# b", "`a # b`"), ("`a`", "`` `a` ``"), ("", "`  `")])
def test_code_spans_cannot_be_left(text: str, span: str) -> None:
    assert code_span(text) == span


def test_could_not_run_never_looks_like_passed(tracker: Tracker) -> None:
    key = tracker.issue("a")
    tracker.script("a", key, {"3.10.0": "reproduced", "2.6.2": "not-run", "3.0.0": "incompatible", "3.2.0": "passed"})
    tracker.run("a", key, "3.10.0", "not-run")
    grid = sections.verdicts(tracker.weekly()).html.partition("</table>")[0]
    assert re.findall('class="release">(.*?)<', grid) == ["2.6.2", "3.0.0", "3.2.0", "3.10.0"]
    assert re.findall('class="verdict (.*?)".*?>(.*?)<', grid.replace("<span>", "")) == [
        ("not-run", "– not run"),
        ("incompatible", "? incompatible"),
        ("passed", "✓ passed"),
        ("reproduced", "✕ reproduced"),
    ]


def test_scripts_that_never_started_are_one_line_with_the_reason(tracker: Tracker) -> None:
    for class_id in "abc":
        tracker.script(class_id, tracker.issue(class_id), {"3.3.1": "not-run"})
    html = sections.verdicts(tracker.weekly()).html
    assert "3 scripts: why not-run" in html
    assert "<table" not in html


def test_a_class_shows_its_evidence(tracker: Tracker) -> None:
    key = tracker.issue("a", version="2.6.2")
    tracker.script("a", key, {"3.3.1": "reproduced"}, code="paddle.matmul(x, y)")
    tracker.add("links", issue_key=key, relation="fix", target="acme/paddle#99")
    html = sections.classes(tracker.weekly()).html
    for evidence in ("ValueError: Error a", "matmul  linalg.py:270", "same signature", "2.6.2", "paddle.matmul(x, y)"):
        assert evidence in html
    assert re.search("acme/paddle#99.*not known to be released", html)


def test_what_was_missed_is_counted(tracker: Tracker) -> None:
    tracker.issue("a", 1, version="3.3.1")
    tracker.issue("a", None, author=None)
    tracker.issue(None, screenshot=True)
    tracker.issue(None, 1, body="Traceback (most recent call last): [the rest is in the attachment]")
    assert {gap.name: (gap.issues, gap.this_week) for gap in tracker.weekly().gaps} == {
        "Only a screenshot": (1, 1),
        "Error text that was not parsed": (1, 0),
        "Error with no stated version": (1, 0),
        "No date": (1, 0),
        "Error with no known author": (1, 0),
    }


def test_long_lists_are_bounded_and_the_rest_can_be_searched(tracker: Tracker, monkeypatch: pytest.MonkeyPatch) -> None:
    for index in range(300):
        tracker.issue(f"c{index}", index % 3)
    weekly = tracker.weekly()
    page = Page(weekly)
    assert page.values("class").count("class") < 100
    assert page.values("class").count("finding") == 20
    assert {link[1:] for link in page.values("href") if link[0] == "#"} <= set(page.values("id"))
    assert search.search_index(weekly)["left_out"] == 0
    monkeypatch.setattr(search, "BUDGET_BYTES", 1000)
    assert search.search_index(weekly)["left_out"] in range(280, 300)


def test_an_empty_store_has_only_a_headline(tracker: Tracker) -> None:
    assert Page(tracker.weekly()).text.split() == ["Failure", "report", "No", "issues", "yet"]


def test_a_minimal_repro_stands_above_its_whole_script_and_a_partial_sync_on_the_first_screen(tracker: Tracker) -> None:
    key = tracker.issue("a")
    tracker.script("a", key, {"3.3.0": "reproduced"}, code="import paddle\nprint(1)\npaddle.fold()")
    tracker.add("minimal_scripts", repro_id=key, release="3.3.0", code="import paddle\npaddle.fold()<b>")
    tracker.add("syncs", repo_key="acme/paddle", repo="acme/paddle", profile="paddle", problem="an outage")
    weekly = tracker.weekly()
    assert "sync of acme/paddle was partial" in sections.attention(weekly).html
    text = " ".join(Page(weekly).text.split())
    assert "Minimal reproon 3.3.0import paddle paddle.fold()<b> Whole script#1 3 lines" in text
