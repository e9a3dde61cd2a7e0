"""Inventing a tracker around real error output: who reported what, when, and in which words."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from random import Random
from string import Template
from typing import Any

from data.generator.catalogue import WEEKS, Fault, load_prose
from data.generator.damage import paste
from faultatlas_data.sample import REPO

FIRST_MONDAY = datetime(2026, 4, 6)
REPORTERS = 900
ISSUES_WITHOUT_ERROR = 58
SCREENSHOT = "![image](https://example.com/screenshot.png)"

Output = Callable[[str, str], str]
"""What a script prints on a release, with `{script}` and `{lib}` where the machine's paths were."""


@dataclass
class Draft:
    title: str
    body: str
    author: str
    created_at: datetime
    language: str = "en"
    label: str | None = None
    replies: list[tuple[str, str]] = field(default_factory=list)
    """Each with its author."""


class Tracker:
    def __init__(self, output: Output, seed: int) -> None:
        self.output = output
        self.random = Random(seed)
        self.prose = load_prose()

    def issues(self, faults: list[Fault]) -> Iterator[tuple[dict[str, Any], str | None]]:
        """Each issue as GitHub's command line exports it, oldest first, with the label of its fault."""
        drafts = [self._report(fault, week) for fault in faults for week in self._weeks(fault)]
        drafts += [self._without_error() for _ in range(ISSUES_WITHOUT_ERROR)]
        first_report: dict[str, int] = {}
        for number, draft in enumerate(sorted(drafts, key=lambda draft: draft.created_at), start=1):
            first = first_report.setdefault(draft.label, number) if draft.label else number
            if first != number and self.random.random() < 0.08:
                draft.replies.append(("maintainer-1", self._say(draft.language, "duplicate", number=first)))
            yield self._row(number, draft), draft.label

    def _weeks(self, fault: Fault) -> list[int]:
        return [self.random.randrange(*fault.weeks) for _ in range(fault.reports)] + [WEEKS - 1] * fault.last_week

    def _report(self, fault: Fault, week: int) -> Draft:
        language = "zh" if self.random.random() < 0.65 else "en"
        author = self._reporter()
        release = self.random.choice(fault.releases)
        python = "3.7" if release.startswith("1.") else "3.11"
        code = fault.code(release, self.random.choice(fault.variants))
        error = paste(self._on_own_machine(self.output(code, release), author, python), self.random)

        title = self.random.choice(fault.zh if language == "zh" else fault.en)
        parts = [f"{self._say(language, 'heading')}{title}", self._say(language, "context")]
        if self.random.random() < 0.85:
            parts.append(self._say(language, "version", release=release, python=python))
        # A rare fault always comes with its script, or the demo would have little to confirm in the long tail.
        if fault.reports < 5 or self.random.random() < 0.45:
            parts += [self._say(language, "script"), f"```python\n{code}```"]
        replies = []
        if self.random.random() < 0.06:
            parts.append(SCREENSHOT)
            replies += [("maintainer-2", self._say(language, "ask")), (author, error)]
        else:
            parts += [self._say(language, "error"), error]
        parts.append(self._say(language, "closing"))
        if fault.answer and self.random.random() < 0.35:
            replies.append(("maintainer-1", fault.answer))
        if self.random.random() < 0.1:
            replies.append((self._reporter(), self._say(language, "me_too")))
        return Draft(title, "\n\n".join(filter(None, parts)), author, self._time(week), language, fault.label, replies)

    def _without_error(self) -> Draft:
        text = self.random.choice(self.prose["other"])
        body = Template(text["body"]).substitute(image=SCREENSHOT, release=self.random.choice(["2.6.2", "3.3.1"]))
        return Draft(text["title"], body, self._reporter(), self._time(self.random.randrange(WEEKS)))

    def _on_own_machine(self, output: str, author: str, python: str) -> str:
        project, prefix = self.random.choice(
            [
                (f"/home/{author}/project", f"/home/{author}/miniconda3/envs/paddle"),
                (f"/home/{author}/code/vision", f"/home/{author}/code/vision/.venv"),
                ("/workspace", "/usr/local"),
                ("/data/experiments", "/opt/conda"),
            ]
        )
        script = self.random.choice(["train.py", "main.py", "predict.py", "check.py"])
        return output.replace("{script}", f"{project}/{script}").replace("{lib}", f"{prefix}/lib/python{python}")

    def _row(self, number: int, draft: Draft) -> dict[str, Any]:
        times = [draft.created_at + timedelta(hours=hours) for hours in range(len(draft.replies) + 1)]
        settled = draft.created_at < FIRST_MONDAY + timedelta(weeks=WEEKS - 3) and self.random.random() < 0.6
        return {
            "number": number,
            "html_url": f"https://example.com/{REPO}/issues/{number}",
            "title": draft.title,
            "body": draft.body,
            "user": {"login": draft.author},
            "state": "closed" if settled else "open",
            "created_at": _stamp(times[0]),
            "updated_at": _stamp(times[-1]),
            "closed_at": _stamp(times[-1]) if settled else None,
            "comments": [
                {"user": {"login": author}, "body": body, "created_at": _stamp(time)}
                for (author, body), time in zip(draft.replies, times[1:], strict=True)
            ],
        }

    def _say(self, language: str, slot: str, **values: object) -> str:
        return Template(self.random.choice(self.prose[language][slot])).substitute(values)

    def _reporter(self) -> str:
        return f"reporter-{self.random.randint(1, REPORTERS)}"

    def _time(self, week: int) -> datetime:
        # Early enough in the day for the replies to fall in the same week.
        day, minute = self.random.randrange(7), self.random.randrange(60, 16 * 60)
        return FIRST_MONDAY + timedelta(weeks=week, days=day, minutes=minute)


def _stamp(time: datetime) -> str:
    return f"{time.isoformat()}Z"
