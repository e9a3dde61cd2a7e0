"""Writing a report's files."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from markupsafe import Markup

from faultatlas_reports import notebook
from faultatlas_reports.rendering import render
from faultatlas_reports.search import search_index
from faultatlas_reports.weekly import Weekly


def write_report(weekly: Weekly, folder: Path) -> None:
    """Write the page, the summary and the notebook beside the snapshot in `folder`."""
    sections = notebook.execute(folder, weekly.week)
    script = render("search.js")
    page = render(
        "page.html",
        weekly=weekly,
        sections=[Markup(section) for section in sections],
        index=search_index(weekly),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    (folder / "index.html").write_bytes(page.encode())
    (folder / "summary.md").write_bytes(render("summary.md", weekly=weekly).encode())
