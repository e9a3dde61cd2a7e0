"""What a failure says about its cause, with everything that is particular to one reporter left out."""

import hashlib
import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from faultatlas_classifier.kinds import SETTINGS, diagnose
from faultatlas_classifier.rules import Rules, rewrite, rules_of
from faultatlas_classifier.wording import subject_of, template_of, words_of
from faultatlas_miner.parse.dialects.crashes import signal_in
from faultatlas_miner.parse.origins import base_name, is_noise
from faultatlas_miner.parse.redaction import hide_homes
from faultatlas_miner.profiles import Profile
from faultatlas_miner.records import Failure, Frame

Basis = Literal["name", "message", "site", "stack", "generic"]
"""What identifies a failure.

- `name`: the module, symbol or library that its message is about.
- `message`: its wording, which belongs to one check.
- `site`: one of Python's own messages, with the place that raised it.
- `stack`: its frames, because its message says nothing.
- `generic`: nothing. It is a symptom of many causes.
"""

USERS_CODE = "the reporter's own code"

_MOST_FRAMES = 30
_LONGEST_TITLE = 110
_HEAP_DAMAGE = re.compile(
    r"^(?:free|malloc\w*|munmap_chunk|realloc)\(\)|double free|^corrupted |Sanitizer|stack smashing"
)
_NOT_OPERATIONS = ("forward", "init", "<module>", "run", "next", "fit")
_ALIAS = re.compile(r"^(?:IA__|__GI_)?_*(?:libc_)?")
_FAMILIES = {
    "IOError": "OSError",
    "FileNotFoundError": "OSError",
    "PermissionError": "OSError",
    "RecursionError": "RuntimeError",
}


class Signature(NamedTuple):
    """Failures with one `key` are one class. The sets hold all that was seen of them, for finding related keys."""

    key: str
    basis: Basis
    exception: str
    template: str
    title: str
    site: str
    kind: str | None
    cause: str | None
    words: tuple[str, ...]
    frames: tuple[str, ...]
    checks: frozenset[str]
    sources: frozenset[str]
    operations: frozenset[str]
    voices: frozenset[str]
    """Which code worded it, as `era/layer`. One check has one wording in each."""

    @property
    def generic(self) -> bool:
        return self.basis == "generic"

    def to_json(self) -> list[Any]:
        return [sorted(value) if isinstance(value, frozenset) else value for value in self]

    @classmethod
    def from_json(cls, values: list[Any]) -> "Signature":
        return cls._make([*values[:8], *map(tuple, values[8:10]), *map(frozenset, values[10:])])


def digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=8).hexdigest()


def signature_of(failure: Failure, profile: Profile) -> Signature:
    rules = rules_of(profile)
    exception, message = _telling_error(failure, profile)
    masked = rewrite(message, rules.masks) or failure.hint or ""
    template = template_of(masked)
    words = words_of(template, rules)
    subject = subject_of(message, rules)
    plain = not subject and not failure.source_file and _is_plain(exception, masked, rules)
    frames = _stack(failure, profile)
    site = _site(failure, profile) if plain else ""
    kind, cause = diagnose(
        failure,
        message,
        site == USERS_CODE or bool(plain and exception and not failure.frames) or _is_users_attribute(failure, subject),
        rules,
    )

    basis: Basis
    if exception == "SIGTERM" or (rules.generic.search(message) and not subject):
        basis, identity = "generic", (template,)
    elif subject:
        basis, identity = "name", (subject,)
        site = subject
    elif _is_crash(failure, exception, message):
        named = any(not frame.startswith("?") for frame in frames)
        basis, identity = ("stack", frames) if named else ("generic", (exception, template))
    elif plain:
        site = f"{site}, in a {kind} setting" if site and kind in SETTINGS else site
        basis, identity = "site" if site else "generic", (_FAMILIES.get(exception, exception), template.lower(), site)
    else:
        # A few words could be anyone's. The rest of the sentence makes them one check's.
        basis, identity = "message", words if len(words) > 3 else (template.lower(),)
    return Signature(
        key=digest(profile.name, basis, identity),
        basis=basis,
        exception=_FAMILIES.get(exception, exception),
        template=template,
        title=title_of(failure, exception, message if subject else masked, basis, site, frames),
        site=site,
        kind=kind,
        cause=cause,
        words=words,
        frames=frames if basis == "stack" else (),
        checks=_known([_check(failure.check)]),
        sources=_known([failure.source_file]),
        operations=_known(rewrite(name.lower(), rules.operations) for name in _operations(failure, profile)),
        voices=_known([_voice(failure, rules)]),
    )


def pooled(signatures: Sequence[Signature]) -> Signature:
    """One signature for failures that share a key. It does not depend on their order."""
    if len(signatures) == 1:
        return signatures[0]
    kinds = Counter((s.kind, s.cause) for s in signatures if s.kind not in (None, *SETTINGS))
    titles = Counter(s.title for s in signatures)
    first = min(
        signatures,
        key=lambda s: (
            -kinds[s.kind, s.cause],
            -titles[s.title],
            s.title,
            s.template,
            s.exception,
            s.kind or "",
            s.cause or "",
        ),
    )
    return first._replace(
        checks=frozenset().union(*(s.checks for s in signatures)),
        sources=frozenset().union(*(s.sources for s in signatures)),
        operations=frozenset().union(*(s.operations for s in signatures)),
        voices=frozenset().union(*(s.voices for s in signatures)),
    )


def main_failure(failures: Sequence[Failure], profile: Profile) -> int:
    """The index of the failure that an issue is about."""
    return main_of(failures, [signature_of(failure, profile) for failure in failures]) if len(failures) > 1 else 0


def main_of(failures: Sequence[Failure], signatures: Sequence[Signature]) -> int:
    """The reporter's first that says something about its cause. Commenters often have other problems."""
    return min(
        range(len(failures)),
        key=lambda i: (failures[i].part == "comment", signatures[i].generic, not failures[i].message),
    )


def _known(values: Iterable[str | None]) -> frozenset[str]:
    return frozenset(filter(None, values))


def _telling_error(failure: Failure, profile: Profile) -> tuple[str, str]:
    """The root cause, unless that is a library's own control flow, such as a KeyError that it turns into an explanation."""
    message = (failure.cause or failure.message or "")[:1000]
    caught = failure.frames and failure.frames[0].origin != "user"
    if caught and failure.exception in ("KeyError", "AttributeError", "StopIteration", "_FallbackException"):
        for later in failure.followed_by:
            exception, _, text = later.partition(": ")
            if not profile.aftermath.search(text) and " caught " not in text[:60].lower():
                return exception, text[:1000]
    return failure.exception or "", message


def _is_plain(exception: str, message: str, rules: Rules) -> bool:
    """Whether the message is Python's own, or too short to be any one check's."""
    length = len(re.findall(r"[^\W\d]{2,}", template_of(message)))
    return length < (5 if exception == "KeyError" else 3) or bool(rules.plain.search(message))


def title_of(failure: Failure, exception: str, message: str, basis: Basis, site: str, frames: tuple[str, ...]) -> str:
    name = exception if exception.startswith("SIG") else failure.error_code or exception
    if basis == "stack":
        where = next(frame for frame in frames if not frame.startswith("?"))
        return f"{name or template_of(message)[:60] or 'Stack'} in {where}"
    text = hide_homes(message) if basis == "name" else template_of(message, keep_names=not site.startswith(USERS_CODE))
    text = (
        textwrap.shorten(text, _LONGEST_TITLE, placeholder=" …")
        if " " in text[:_LONGEST_TITLE]
        else text[:_LONGEST_TITLE]
    )
    title = ": ".join(filter(None, (name, text))) or "Stack without an error"
    return f"{title} (in {site})" if basis == "site" else title


def _is_crash(failure: Failure, exception: str, message: str) -> bool:
    if failure.cause or failure.check:
        return False
    if exception.startswith("SIG"):
        return signal_in(message) is not None or not message or bool(_HEAP_DAMAGE.search(message))
    return (not exception and not message) or bool(_HEAP_DAMAGE.search(message))


def _is_users_attribute(failure: Failure, subject: str | None) -> bool:
    builtin = subject and subject.startswith("attribute") and subject.count(".") >= 1
    return bool(builtin and (not failure.frames or failure.frames[0].origin == "user"))


def _name(frame: Frame) -> str:
    function = (frame.function or "").strip("_")
    return f"{base_name(frame.file or '').partition('.')[0]}.{function}" if frame.language == "python" else function


def _site(failure: Failure, profile: Profile) -> str:
    frames = [frame for frame in failure.frames if frame.language == "python" and frame.role == "raised" and frame.file]
    if "recursion" in (failure.message or ""):
        # Where the limit is hit is chance. The cycle is not.
        cycle = Counter(frame for frame in frames if not is_noise(frame, profile)).most_common(1)
        frames = (
            [frame for frame in frames if frame.origin == "user"][:1]
            if not cycle or cycle[0][1] == 1
            else [cycle[0][0]]
        )
    for frame in frames:
        if frame.origin == "user" or (frame.function == "__getattr__" and frames[1:] and frames[1].origin == "user"):
            return USERS_CODE
        if not is_noise(frame, profile):
            return _name(frame)
    return _name(frames[0]) if frames else failure.source_file or ""


def _stack(failure: Failure, profile: Profile) -> tuple[str, ...]:
    """The frames of the stack that crashed, from the innermost that is not plumbing. Recursion counts once."""
    native = [frame for frame in failure.frames if frame.language == "cpp"]
    frames = [frame for frame in native if frame.stack == native[0].stack] or [
        f for f in failure.frames if f.origin != "user"
    ]
    # Whatever is above the signal's delivery is the crash handler.
    handlers = [index for index, frame in enumerate(frames[:20]) if frame.function == "<signal handler called>"]
    names = []
    for frame in frames[handlers[-1] + 1 if handlers else 0 :][:200]:
        if frame.function is None and frame.file:
            names.append(f"?{re.split(r'[-.]', base_name(frame.file))[0]}")
        elif not is_noise(frame, profile):
            names.append(_ALIAS.sub("", _name(frame) if frame.language == "python" else frame.function or ""))
    return tuple(dict.fromkeys(names))[:_MOST_FRAMES]


def _check(check: str | None) -> str:
    return re.sub(r"\s+|static_cast<\w+>| ?== ?true$|[()]", "", check or "")


def _operations(failure: Failure, profile: Profile) -> list[str]:
    """The operator, and the public function through which the reporter reached it."""
    public = None
    python = [frame for frame in failure.frames if frame.language == "python"]
    for frame in [frame for frame in python if frame.role == "op_creation"] or python:
        if frame.origin == "user":
            break
        if frame.origin == "framework" and frame.function and not is_noise(frame, profile):
            if frame.function.strip("_") not in _NOT_OPERATIONS:
                public = frame.function
    return [name for name in (failure.operator, failure.inferred_operator, public) if name]


def _voice(failure: Failure, rules: Rules) -> str | None:
    paths = "\n".join(
        [failure.source_path or "", *(f.file or "" for f in failure.frames[:40] if f.origin == "framework")]
    )
    era = next((name for name, pattern in rules.eras if pattern.search(paths.replace("\\", "/"))), None)
    return era and f"{era}/{'native' if failure.source_file else 'python'}"
