"""A file that a person names, as text."""

import codecs
import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TextIO, cast

from faultatlas_miner.errors import UsageError
from faultatlas_miner.sources import limits
from faultatlas_miner.sources.rows import RowError

STANDARD_INPUT = Path("-")
STREAM_ERRORS = (UnicodeError, OSError, EOFError, zlib.error)
READ_ERRORS = (RowError, *STREAM_ERRORS)

_SHEETS = (".xlsx", ".xls", ".ods", ".parquet", ".zip")
_NAME_THE_ENCODING = "name its encoding, as in --encoding gbk, utf-16 or, with no byte-order mark, utf-16-le"
# Letters in UTF-16 are valid UTF-8 too, with NULs between them that would hide every stack.
_WIDE_LETTERS = re.compile(rb"(?:[^\0]\0{1,3}){6}")


def codec_for(encoding: str) -> str:
    try:
        name = codecs.lookup(io.TextIOWrapper(io.BytesIO(), encoding).encoding).name
    except (LookupError, ValueError):
        raise UsageError(f"there is no encoding {encoding!r}") from None
    return "utf-8-sig" if name == "utf-8" else name


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_text(path: Path, codec: str) -> Iterator[TextIO]:
    """Undecodable bytes are let through, so that `undecodable` can blame their row alone."""
    if suffix_of(path) in _SHEETS:
        raise RowError("not a text format; save it as CSV or JSON")
    packed = path.suffix.lower() == ".gz"
    if path.is_file():
        _check_size(path, packed)
    opener = gzip.open if packed else open
    with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else opener(path, "rb") as stream:
        buffer = cast("io.BufferedReader", stream)
        if not codec.startswith(("utf-16", "utf-32")) and _WIDE_LETTERS.search(buffer.peek(1000)[:1000]):
            raise UnicodeError
        yield io.TextIOWrapper(buffer, codec, "surrogateescape")


def undecodable(text: str) -> RowError | None:
    """The error for text of `open_text`'s that has a byte from another encoding."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        return RowError(f"byte {ord(text[error.start]) & 0xFF:#x} cannot be decoded; {_NAME_THE_ENCODING}")
    return None


def describe_error(error: Exception, encoding: str) -> str:
    if isinstance(error, UnicodeError):
        return f"not {encoding.removesuffix('-sig')} text; {_NAME_THE_ENCODING}"
    if isinstance(error, EOFError | zlib.error):
        return "the gzip data is cut off or damaged, so the rest is not read"
    return getattr(error, "strerror", None) or str(error)


def _check_size(path: Path, packed: bool) -> None:
    """Unpacking costs little beside parsing, so a bomb is found out before its first row is stored."""
    size = path.stat().st_size
    allowed = min(max(size * limits.MOST_PACKING, limits.ANY_PACKING), limits.LARGEST_FILE)
    if packed:
        size = 0
        # Damage is reported where the reader meets it, after the good rows.
        with suppress(*STREAM_ERRORS), gzip.open(path) as file:
            while size <= allowed and (piece := file.read(1 << 20)):
                size += len(piece)
    if size > limits.LARGEST_FILE:
        raise RowError(f"larger than the limit of {limits.LARGEST_FILE:,} bytes, unpacked; split it")
    if size > allowed:
        raise RowError(f"unpacks to more than the limit of {limits.MOST_PACKING} times its size")
