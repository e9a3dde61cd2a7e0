"""Where a failure happened, in terms that are the same on every machine."""

import re
from collections import Counter

from faultatlas_classifier.rules import Rules
from faultatlas_miner.parse.origins import base_name, is_noise, package_path
from faultatlas_miner.profiles import Profile
from faultatlas_miner.records import Failure, Frame

USERS_CODE = "the reporter's own code"
NO_STACK: tuple[str, ...] = ()

_MOST_FRAMES = 30
_ALIAS = re.compile(r"^(?:IA__|__GI_)?_*(?:libc_)?")
_NOT_OPERATIONS = ("forward", "init", "<module>", "run", "next", "fit", "getattr")


def is_named(frame: str) -> bool:
    """A frame with no symbol stands as `?library`."""
    return not frame.startswith("?")


def _name(frame: Frame) -> str:
    stem = re.split(r"[-.]", base_name(frame.file or ""))[0]
    if frame.function is None:
        return f"?{stem}" if stem else ""
    return f"{stem}.{frame.function.strip('_')}" if frame.language == "python" else _ALIAS.sub("", frame.function)


def site_of(failure: Failure, profile: Profile) -> str:
    """The code that raised a Python error, or nothing when too little of the stack was pasted."""
    frames = [frame for frame in failure.frames if frame.language == "python" and frame.role == "raised" and frame.file]
    frames = [f for f in frames if not is_noise(f, profile) and (f.function or "").strip("_") != "getattr"]
    if "recursion" in (failure.message or ""):
        # Where the limit is hit is chance. The cycle is not.
        frames = [frame for frame, count in Counter(frames).most_common(1) if count > 1] or [
            f for f in frames if f.origin == "user"
        ]
    if not frames:
        return ""
    return USERS_CODE if frames[0].origin == "user" else _name(frames[0])


def library_of(failure: Failure) -> str | None:
    """The installed package that the error was raised in, unless that is the framework."""
    for frame in failure.frames:
        if path := package_path(frame.file or ""):
            return path.partition("/")[0] if frame.origin == "library" else None
    return None


def stack_of(failure: Failure, profile: Profile) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names and the page offsets of the stack that crashed, without plumbing. Recursion counts once."""
    native = [frame for frame in failure.frames if frame.language == "cpp"]
    frames = [f for f in native if f.stack == native[0].stack] or [f for f in failure.frames if f.origin != "user"]
    # Whatever is above the signal's delivery is the crash handler.
    handlers = [index for index, frame in enumerate(frames[:20]) if frame.function == "<signal handler called>"]
    frames = [
        f for f in frames[handlers[-1] + 1 if handlers else 0 :][:200] if not (f.function and is_noise(f, profile))
    ]
    names = dict.fromkeys(filter(None, map(_name, frames)))
    offsets = dict.fromkeys(f"@{frame.page_offset:03x}" for frame in frames if frame.page_offset is not None)
    return tuple(names)[:_MOST_FRAMES], tuple(offsets)[:_MOST_FRAMES]


def operations_of(failure: Failure, profile: Profile) -> list[str]:
    """The operator, and the public function through which the reporter reached it."""
    public = None
    python = [frame for frame in failure.frames if frame.language == "python"]
    for frame in [frame for frame in python if frame.role == "op_creation"] or python:
        if frame.origin == "user":
            break
        if frame.origin == "framework" and not is_noise(frame, profile):
            name = (frame.function or "").rpartition(".")[2]
            public = public if name.strip("_") in _NOT_OPERATIONS else name
    return [name for name in (failure.operator, failure.inferred_operator, public) if name]


def voice_of(failure: Failure, rules: Rules) -> str | None:
    """Which generation of the framework worded the error, and whether in its Python or its native layer."""
    files = (frame.file or "" for frame in failure.frames[:40] if frame.origin == "framework")
    paths = "\n".join([failure.source_path or "", *files]).replace("\\", "/")
    era = next((name for name, pattern in rules.eras if pattern.search(paths)), None)
    return era and f"{era}/{'native' if failure.source_file else 'python'}"
