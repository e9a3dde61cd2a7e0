import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest

from faultatlas_miner.errors import FaultatlasError
from faultatlas_reports.publish import publish


def test_only_what_a_person_wrote_is_kept(tmp_path: Path) -> None:
    draft, folder = tmp_path / "draft", tmp_path / "out"
    draft.mkdir()
    folder.mkdir()
    (folder / "index.html").write_text("somebody's own page")
    for edition in ("first", "second", "third"):
        for name in ("index.html", "weekly.ipynb"):
            (draft / name).write_text(edition)
        publish(draft, folder)
        if edition == "first":
            (folder / "weekly.ipynb").write_text("an analyst's cells")
    assert (folder / "index.html").read_text() == (folder / "weekly.ipynb").read_text() == "third"
    assert sorted(file.read_text() for file in folder.glob("*-kept-*")) == ["an analyst's cells", "somebody's own page"]


def drafted(tmp_path: Path, name: str) -> Path:
    (draft := tmp_path / name).mkdir()
    for file in ("index.html", "summary.md", "weekly.ipynb"):
        (draft / file).write_text(name)
    return draft


def contents(folder: Path) -> list[str]:
    return [file.read_text() for file in folder.iterdir() if not file.name.startswith(".faultatlas-")]


@pytest.mark.parametrize("renames", range(5))
def test_an_interrupted_edition_is_not_taken_for_a_persons(renames, tmp_path, monkeypatch):
    publish(drafted(tmp_path, "first"), folder := tmp_path / "out")
    done, replace = count(), Path.replace
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Path, "replace", lambda *paths: replace(*paths) if next(done) < renames else sys.exit())
        publish(drafted(tmp_path, "second"), folder)
    publish(drafted(tmp_path, "third"), folder)
    assert contents(folder) == ["third"] * 3


def test_a_full_disk_leaves_the_last_edition_whole(tmp_path):
    publish(drafted(tmp_path, "first"), folder := tmp_path / "out")
    (folder / ".weekly.ipynb.partial").symlink_to("/dev/full")
    with pytest.raises(FaultatlasError, match=r"weekly\.ipynb: No space left on device"):
        publish(drafted(tmp_path, "second"), folder)
    assert contents(folder) == ["first"] * 3


def test_editions_at_once_do_not_mix(tmp_path):
    drafts, folder = [drafted(tmp_path, str(number)) for number in range(8)], tmp_path / "out"
    with ThreadPoolExecutor(len(drafts)) as pool:
        list(pool.map(publish, drafts, [folder] * len(drafts)))
    assert contents(folder) in [[draft.name] * 3 for draft in drafts]
