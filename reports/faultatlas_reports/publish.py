"""Putting a finished report in its folder without losing anything that a person wrote there."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from filelock import FileLock

from faultatlas_miner.errors import FaultatlasError

RECORD = ".faultatlas-written"
"""The digests of the files as they were last published."""
_LOCK = ".faultatlas-lock"


def publish(draft: Path, folder: Path) -> None:
    """Copy every file of `draft`. One in the way that is not as it was published, say an extended notebook, is kept."""
    files = {folder / file.relative_to(draft): file.read_bytes() for file in sorted(draft.rglob("*")) if file.is_file()}
    record, digests = folder / RECORD, [_digest(content) for content in files.values()]
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / _LOCK):
        # Both editions are on record while files are of either, so that a kill makes none of them look like a person's.
        known = [*(record.read_text(encoding="ascii").split() if record.exists() else []), *digests]
        with _staged({record: "\n".join(known).encode(), **files}) as partials:
            for target, partial in partials.items():
                if target in files and target.exists() and (found := _digest(target.read_bytes())) not in known:
                    kept = target.replace(target.with_stem(f"{target.stem}-kept-{found[:8]}"))
                    logging.getLogger(__name__).warning("%s had other content, which is now in %s", target, kept.name)
                partial.replace(target)
        with _staged({record: "\n".join(digests).encode()}) as partials:
            partials[record].replace(record)


@contextmanager
def _staged(files: Mapping[Path, bytes]) -> Iterator[dict[Path, Path]]:
    """Each file, written beside its place. A full disk then leaves the old report whole, and no reader sees a part."""
    partials = {target: target.with_name(f".{target.name}.partial") for target in files}
    try:
        for target, partial in partials.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            try:
                partial.write_bytes(files[target])
            except OSError as error:
                raise FaultatlasError(f"cannot write {target}: {error.strerror}") from error
        yield partials
    finally:
        for partial in partials.values():
            partial.unlink(missing_ok=True)


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()
