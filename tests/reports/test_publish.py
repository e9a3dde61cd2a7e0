from pathlib import Path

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
