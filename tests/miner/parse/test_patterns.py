import re
from pathlib import Path

import faultatlas_classifier
import faultatlas_data
import faultatlas_miner

POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+")


def test_no_group_is_possessive():
    """Before Python 3.11.5, which Debian 12 lacks, `(?:a)*+` can give a wrong match. `(?>(?:a)*)` means the same."""
    folders = (Path(package.__file__).parent for package in (faultatlas_miner, faultatlas_classifier, faultatlas_data))
    files = [file for folder in folders for pattern in ("*.py", "*.toml") for file in folder.rglob(pattern)]
    assert len(files) > 100
    assert [file.name for file in files if POSSESSIVE_GROUP.search(file.read_text(encoding="utf-8"))] == []
