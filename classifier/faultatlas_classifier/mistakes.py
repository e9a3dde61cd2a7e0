"""The bundled record of how each release words the common mistakes."""

import gzip
import json
from functools import cache
from pathlib import Path

import faultatlas_data
from faultatlas_classifier.signatures import Signature, signature_of
from faultatlas_miner.profiles import Profile
from faultatlas_miner.records import Failure, Frame

WORDINGS = Path(faultatlas_data.__file__).with_name("wordings")


@cache
def known_wordings(profile: Profile) -> tuple[tuple[str, Signature], ...]:
    """Signatures of real output, each after the name of the mistake that caused it."""
    file = WORDINGS / f"{profile.name}.jsonl.gz"
    rows = map(json.loads, gzip.decompress(file.read_bytes()).splitlines()) if file.is_file() else ()
    return tuple(
        (
            row["mistake"],
            signature_of(Failure(**row["failure"], frames=tuple(Frame(*frame) for frame in row["frames"])), profile),
        )
        for row in rows
    )
