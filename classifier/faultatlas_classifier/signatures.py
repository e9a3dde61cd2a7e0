"""What a failure says about its cause, with everything that is particular to one reporter left out."""

import builtins
import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from faultatlas_classifier.kinds import SETTINGS, diagnose
from faultatlas_classifier.places import (
    NO_STACK,
    USERS_CODE,
    is_named,
    library_of,
    operations_of,
    site_of,
    stack_of,
    voice_of,
)
from faultatlas_classifier.rules import Rules, rewrite, rules_of
from faultatlas_classifier.titles import message_title, stack_title, subject_title
from faultatlas_classifier.wording import subject_of, template_of, words_of
from faultatlas_miner.parse.dialects.crashes import signal_in
from faultatlas_miner.profiles import Profile
from faultatlas_miner.records import Failure

Basis = Literal["name", "message", "site", "stack", "generic"]
"""What identifies a failure.

- `name`: the module, symbol or library that its message is about.
- `message`: its wording, which belongs to one check.
- `site`: one of Python's own messages, with the place that raised it.
- `stack`: its frames, because its message says nothing.
- `generic`: nothing. It is a symptom of many causes.
"""

_HEAP_DAMAGE = re.compile(
    r"^(?:free|malloc\w*|munmap_chunk|realloc)\(\)|double free|^corrupted (?:size|double|top|unsorted)"
    r"|Sanitizer|stack smashing"
)
_DIRECTORIES = re.compile(r"(?<![\w.@~:+-])(?>(?:[\w.@~:+-]*+[/\\])+)|\d+|[‘’'`\"]| \[\S+\]$")
_PYTHONS_ERRORS = {name for name in dir(builtins) if name.endswith("Error")} - {"SystemError", "RuntimeError"}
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
    offsets: tuple[str, ...]
    """Of the frames' addresses. They tell that two stacks without symbols are one."""
    checks: frozenset[str]
    sources: frozenset[str]
    operations: frozenset[str]
    voices: frozenset[str]
    """Which code worded it, as `era/layer`. One check has one wording in each."""

    @property
    def generic(self) -> bool:
        return self.basis == "generic"

    @property
    def in_users_code(self) -> bool:
        """Its failures are one sort of mistake, which different people made in different programs."""
        return self.basis == "site" and self.site.startswith(USERS_CODE)

    def to_json(self) -> list[Any]:
        return [sorted(value) if isinstance(value, frozenset) else value for value in self]

    @classmethod
    def from_json(cls, values: list[Any]) -> "Signature":
        return cls._make([*values[:8], *map(tuple, values[8:11]), *map(frozenset, values[11:])])


def digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=8).hexdigest()


def signature_of(failure: Failure, profile: Profile) -> Signature:
    rules = rules_of(profile)
    exception, message = _telling_error(failure, profile)
    masked = rewrite(message, rules.masks) or failure.hint or ""
    template = template_of(masked)
    words = words_of(template, rules)
    subject = subject_of(message, rules)
    built = failure.form == "build"
    plain = not (subject or built or failure.source_file) and _is_plain(exception, masked, rules)
    if plain and exception == "AttributeError" and not _on_users_object(failure):
        # The class and the attribute are then some library's, and tell its errors apart.
        template = template_of(masked, keep_names=True)
    frames = offsets = NO_STACK
    site = site_of(failure, profile) if plain else ""
    users_own = plain and site in (USERS_CODE, "") and exception in _PYTHONS_ERRORS and not failure.error_code
    kind, cause = diagnose(failure, message if subject else masked, users_own, rules)
    if kind == "user-code" and (not site or failure.form == "stack"):
        # Without the innermost frame there is no telling whose code raised it, and a guess would blame the reporter.
        kind = cause = None

    basis: Basis
    identity: tuple[str, ...]
    if exception == "SIGTERM" or (rules.generic.search(message) and not subject):
        basis, identity = "generic", (template,)
    elif failure.vendor_code and not failure.cause:
        site = f"{failure.vendor} error {failure.vendor_code}"
        basis, identity = "name", (site,)
    elif subject:
        # Every package has constructors, and many of them share their keywords.
        owner = library_of(failure) if "init__() got" in message else None
        basis, identity = "name", (subject, owner) if owner else (subject,)
        site = subject
    elif built:
        # A compiler has few sentences. The names in them are what differs.
        basis, identity, site = "name", (_DIRECTORIES.sub("", masked[:300]),), "build error"
    elif _is_crash(failure, exception, message):
        frames, offsets = stack_of(failure, profile)
        telling = (any(map(is_named, frames)) or len(offsets) > 1) and not _is_cut_traceback(failure)
        basis, identity = ("stack", (*frames, *offsets)) if telling else ("generic", (exception, template))
    elif plain:
        site = f"{site}, in a {kind} setting" if site and kind in SETTINGS else site
        basis, identity = "site" if site else "generic", (_FAMILIES.get(exception, exception), template.lower(), site)
        if exception == "AssertionError" and not template and site:
            # Only its line tells one bare assertion of a function from another. The start outlasts most edits.
            masked = failure.frames[0].code or ""
            identity = (*identity, *re.findall(r"[^\W_]+", masked)[:3])
    elif not template:
        # Only the place of the check tells one wordless error from another.
        basis = "message" if failure.source_file else "generic"
        identity, masked = (f"{failure.source_file}:{failure.source_line}",), message
    else:
        # A few words could be anyone's. The rest of the sentence makes them one check's.
        basis, identity = "message", words if len(words) > 3 else (template.lower(),)
        if failure.form == "abort" and failure.check and len(words) < 8:
            identity = (*identity, _check(failure.check), failure.source_file or "")
    name = exception if exception.startswith("SIG") else failure.error_code or exception
    return Signature(
        key=digest(profile.name, basis, identity),
        basis=basis,
        exception=_FAMILIES.get(exception, exception),
        template=template,
        title=_title(name, message if subject else masked, basis, site, frames),
        site=site,
        kind=kind,
        cause=None if basis == "generic" and kind == "crash" else cause,
        words=words,
        frames=frames,
        offsets=offsets,
        checks=_known([_check(failure.check)]),
        sources=_known([failure.source_file]),
        operations=_known(rewrite(api.lower(), rules.operations) for api in operations_of(failure, profile)),
        voices=_known([voice_of(failure, rules)]),
    )


def pooled(signatures: Sequence[Signature]) -> Signature:
    """One signature for failures that share a key. It does not depend on their order."""
    if len(signatures) == 1:
        return signatures[0]
    kinds: Counter[object] = Counter((s.kind, s.cause) for s in signatures if s.kind not in (None, *SETTINGS))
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

    def rank(index: int) -> tuple[bool, ...]:
        failure = failures[index]
        only_mentioned = failure.form == "exception" and not (failure.frames or failure.source_file)
        return failure.part == "comment", signatures[index].generic, not failure.message, only_mentioned

    return min(range(len(failures)), key=rank)


def _known(values: Iterable[str | None]) -> frozenset[str]:
    return frozenset(filter(None, values))


def _telling_error(failure: Failure, profile: Profile) -> tuple[str, str]:
    """The root cause, unless that is a library's control flow, such as a KeyError that it turns into an explanation."""
    message = (failure.cause or failure.message or "")[:1000]
    if message.startswith("DLL load failed:") and (package := library_of(failure)):
        # Python before 3.8 does not say what it was importing.
        message = message.replace(":", f" while importing {package}:", 1)
    if failure.frames and failure.frames[0].origin != "user":
        name = re.findall(r"'([^']+)'", message)[-1:] if failure.exception in ("KeyError", "AttributeError") else []
        for later in failure.followed_by:
            exception, _, text = later.partition(": ")
            explains = failure.exception in ("StopIteration", "_FallbackException") or (name and name[0] in text)
            if explains and not profile.aftermath.search(text):
                return exception, text[:1000]
    return failure.exception or "", message


def _on_users_object(failure: Failure) -> bool:
    """Whether the attribute was missing from the reporter's own class. Without a stack there is no telling."""
    top = failure.frames[:1]
    return (
        not top
        or (top[0].function or "").strip("_") == "getattr"
        or (top[0].origin == "user" and "self." in (top[0].code or ""))
    )


def _is_plain(exception: str, message: str, rules: Rules) -> bool:
    """Whether the message is Python's own, or too short to be any one check's."""
    length = len(re.findall(r"[^\W\d]{2,}", template_of(message)))
    return length < (5 if exception == "KeyError" else 3) or bool(rules.plain.search(message))


def _title(name: str, message: str, basis: Basis, site: str, frames: tuple[str, ...]) -> str:
    if basis == "stack":
        return stack_title(name, message, frames)
    if basis == "name":
        return subject_title(name, message)
    title = message_title(name, message, site)
    return f"{title} (in {site})" if basis == "site" else title


def _is_crash(failure: Failure, exception: str, message: str) -> bool:
    if failure.cause or failure.check:
        return False
    if failure.form == "exit":
        return True
    if exception.startswith("SIG"):
        return signal_in(message) is not None or not message or bool(_HEAP_DAMAGE.search(message))
    return failure.form == "stack" or (not exception and not message) or bool(_HEAP_DAMAGE.search(message))


def _is_cut_traceback(failure: Failure) -> bool:
    """Python prints the innermost frame last, so what is left is a path that unrelated errors share."""
    return failure.form == "stack" and all(frame.language == "python" for frame in failure.frames)


def _check(check: str | None) -> str:
    return re.sub(r"\s+|static_cast<\w+>| ?== ?true$|[()]", "", check or "")
