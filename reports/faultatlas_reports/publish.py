"""Putting a finished report in its folder without losing anything that a person wrote there."""

import logging
from hashlib import sha256
from pathlib import Path

RECORD = ".faultatlas-written"
"""The digests of the files as they were last published."""


def publish(draft: Path, folder: Path) -> None:
    """Copy every file of `draft`. One in the way that is not as it was published, say an extended notebook, is kept."""
    record = folder / RECORD
    published = record.read_text(encoding="ascii").split() if record.exists() else []
    files = {folder / file.relative_to(draft): file.read_bytes() for file in sorted(draft.rglob("*")) if file.is_file()}
    for target, content in files.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.exists() and (found := _digest(target.read_bytes())) not in (*published, _digest(content)):
            kept = target.replace(target.with_stem(f"{target.stem}-kept-{found[:8]}"))
            logging.getLogger(__name__).warning("%s had other content, which is now in %s", target, kept.name)
        # A reader, such as a web server, sees the old file or the new one, never a part.
        partial = target.with_name(f".{target.name}.partial")
        partial.write_bytes(content)
        partial.replace(target)
    record.write_text("".join(f"{_digest(content)}\n" for content in files.values()), encoding="ascii")


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()
