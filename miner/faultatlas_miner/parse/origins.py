"""Whose code a frame is in, and which frames say something about a failure."""

import re
from functools import lru_cache

from faultatlas_miner.profiles import Profile
from faultatlas_miner.records import Failure, Frame, Language, Origin

_INSTALLED = re.compile(r".*(?:(?:site|dist)-packages(?:/[^/]+\.egg)?|\.egg)/")
_STANDARD = re.compile(
    r"(?i)(?:^|/)lib(?:64)?/python[\d.]*/|(?:python|conda|envs/)[^/]*/lib/|^<(?:frozen|decorator-gen|__array_)|\.p(?:yx|xi)$"
)
_SYSTEM_SOURCE = re.compile(r"^(?:/usr/|/build/|/opt/rh/|\.\./)|\.so\b|\.dylib$|\.dll$|^[^.]*$|/python[\d.]*$")


@lru_cache(maxsize=1 << 15)
def package_path(file: str) -> str | None:
    """The path below `site-packages`, which is the same on every machine."""
    path = file.replace("\\", "/")
    installed = _INSTALLED.match(path)
    return path[installed.end() :] if installed else None


def base_name(file: str) -> str:
    return file.replace("\\", "/").rpartition("/")[2]


@lru_cache(maxsize=1 << 15)
def origin_of(language: Language, function: str | None, file: str | None, profile: Profile) -> Origin:
    path = (file or "").replace("\\", "/")
    if language == "cpp":
        if profile.framework_symbol.search(function or base_name(path)):
            return "framework"
        users = function and not _SYSTEM_SOURCE.search(path) and not profile.noise.search(function)
        return "user" if users else "library"
    if (inner := package_path(path)) is not None:
        return "framework" if inner.partition("/")[0] in profile.packages else "library"
    if _STANDARD.search(path) or profile.library_path.search(path):
        return "library"
    return "framework" if profile.framework_path.search(path) else "user"


@lru_cache(maxsize=1 << 15)
def _is_noise(language: Language, function: str | None, file: str | None, profile: Profile) -> bool:
    if function is None:
        return True
    if language == "cpp":
        return bool(profile.noise.search(function))
    path = (file or "").replace("\\", "/")
    # Markdown eats the underscores of `__call__`.
    return bool(profile.noise.search(f"{path}:{function.strip('_')}"))


def is_noise(frame: Frame, profile: Profile) -> bool:
    """Whether a frame is plumbing that stands in the stack of almost any failure."""
    user_python = frame.language == "python" and frame.origin == "user"
    return not user_python and _is_noise(frame.language, frame.function, frame.file, profile)


def telling_frames(failure: Failure, profile: Profile) -> list[Frame]:
    """The frames to look at first: per language the innermost that are not plumbing, and the user's own call."""
    frames = [frame for frame in failure.frames if not is_noise(frame, profile)]
    native = [frame for frame in frames if frame.language == "cpp"][:3]
    python = [frame for frame in frames if frame.language == "python"]
    # Where an operator was created says more than where the executor ran it.
    python = [frame for frame in python if frame.role == "op_creation"] or python
    users = next((index for index, frame in enumerate(python) if frame.origin == "user"), len(python))
    inside = python[:users]
    return [*native, *inside[:2], *inside[2:][-1:], *python[users : users + 1]]


def infer_operator(frames: tuple[Frame, ...], profile: Profile) -> str | None:
    """The operator that the innermost frames were running or building."""
    evidence = "\n".join(
        (frame.function if frame.language == "cpp" else frame.code) or ""
        for language in ("cpp", "python")
        for frame in [frame for frame in frames if frame.language == language and frame.origin != "user"][:12]
    )
    for pattern in profile.frame_operators:
        if found := pattern.search(evidence):
            return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", found[1]).lower().strip("_")
    return None
