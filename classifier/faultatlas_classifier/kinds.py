"""What sort of failure it is, and whose it probably is."""

import re
from typing import NamedTuple

from faultatlas_classifier.rules import KindRule, Rules
from faultatlas_miner.records import Failure, Issue

CAUSES = ("user", "environment", "framework")
SETTINGS = ("dataloader", "dy2static", "distributed")
USUAL_CAUSE = {
    **dict.fromkeys(("shape", "dtype", "index", "argument", "uninitialized", "autograd", "io", "api"), "user"),
    **dict.fromkeys(("dataloader", "user-code"), "user"),
    **dict.fromkeys(("device", "memory", "distributed", "install", "build"), "environment"),
    **dict.fromkeys(("dy2static", "crash"), "framework"),
}
"""By the kinds that a failure can have."""

_NOT_PROSE = re.compile(r"```.*?(?:```|\Z)|<!--.*?(?:-->|\Z)|<em>.{0,600}?</em>|https?://\S+", re.S)
_REQUEST = re.compile(r"feature request|feature description|需求描述|document links|文档链接|错别字|笔误|\btypos?\b")
_NEGATION = re.compile(r"(?:\bnot?|n't|\bnever|\bwithout|[不没未])(?: \w+)? ?[有会是]?$")
_PROSE_HEAD, _PROSE_TAIL = 1500, 500


class Diagnosis(NamedTuple):
    kind: str | None = None
    cause: str | None = None


def diagnose(failure: Failure, message: str, users_own: bool, rules: Rules) -> Diagnosis:
    """`users_own`: it is one of Python's own errors, raised in the reporter's code."""
    facts = {
        "exception": f"{failure.exception or ''} {failure.error_code or ''}".strip(),
        "form": failure.form,
        "frames": _frame_lines(failure, None),
        "code": "".join(frame.code or "" for frame in failure.frames[:1] if frame.origin == "framework"),
    }
    text = (message or failure.hint or "")[:500].lower()
    # The setting may show only in what the error led to.
    whole = " ".join([text, *(later[:120].lower() for later in failure.followed_by[:3])])
    for table, said in ((rules.settings, whole), (rules.kinds, text)):
        facts["message"] = facts["unless"] = said
        for rule in table:
            if (users_own or not rule.user) and _applies(rule, facts, failure):
                return Diagnosis(rule.kind or None, rule.cause or _cause(rule.kind, failure))
    return Diagnosis()


def _applies(rule: KindRule, facts: dict[str, str], failure: Failure) -> bool:
    for name, pattern in rule.patterns.items():
        fact = _frame_lines(failure, rule.role) if rule.role and name == "frames" else facts[name]
        if bool(pattern.search(fact)) == (name == "unless"):
            return False
    return True


def _frame_lines(failure: Failure, role: str | None) -> str:
    frames = [frame for frame in failure.frames[:80] if role in (None, frame.role)]
    lines = (f"{f.file}:{f.function}" if f.language == "python" else f.function or "?" for f in frames)
    return "\n".join(lines).replace("\\", "/")


def _cause(kind: str, failure: Failure) -> str | None:
    if kind == "crash" and not any(frame.origin == "framework" for frame in failure.frames):
        # A signal handler reports every library's crashes.
        return None
    return USUAL_CAUSE.get(kind)


def prose_kind(issue: Issue, screenshot_only: bool, rules: Rules) -> str | None:
    """The kind of an issue with no error text. Its title is asked first."""
    prose = _NOT_PROSE.sub(" ", issue.body[:100_000])
    if len(prose) > _PROSE_HEAD + _PROSE_TAIL:
        prose = f"{prose[:_PROSE_HEAD]}\n{prose[-_PROSE_TAIL:]}"
    texts = (issue.title.lower(), prose.lower())
    if any(_REQUEST.search(text, 0, 200) for text in texts):
        return None
    for text in texts:
        for kind, pattern in rules.prose:
            if text.isascii() and not pattern.pattern.isascii():
                continue
            if any(not _NEGATION.search(text, max(0, hit.start() - 20), hit.start()) for hit in pattern.finditer(text)):
                return kind
    return "screenshot" if screenshot_only else None
