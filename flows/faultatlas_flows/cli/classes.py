"""`faultatlas classify`, `classes`, `show` and `search`"""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from faultatlas_flows.cli import arguments
from faultatlas_flows.cli.console import print_json, print_table, progress_bar, tell
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.errors import UsageError
from faultatlas_miner.text import escaped

if TYPE_CHECKING:
    from faultatlas_miner.store.rows import Row

app = typer.Typer()

Limit = Annotated[int, typer.Option(min=0, help="How many to list; 0 lists all.")]


@app.command()
def classify() -> None:
    """Bring the classes up to date."""
    from faultatlas_flows import classifying

    with progress_bar("classify") as progress:
        count = classifying.classify(Workspace.from_environment(), progress)
    tell(f"{count:,} classes. `faultatlas classes` lists the largest." if count else "No stored issue holds a failure.")


@app.command()
def classes(
    kind: Annotated[str | None, typer.Option(help="Only this kind, such as shape.")] = None,
    status: Literal["unconfirmed", "confirmed", "fixed", "regressed", "changed", "intended"] | None = None,
    limit: Limit = 30,
    as_json: arguments.AsJson = False,
) -> None:
    """List the classes, largest first."""
    from faultatlas_classifier.kinds import USUAL_CAUSE
    from faultatlas_miner.store.catalogue import list_classes

    if kind is not None and kind not in USUAL_CAUSE:
        raise UsageError(f"there is no kind {kind!r}; choose from {', '.join(USUAL_CAUSE)}")
    with Workspace.from_environment().store.read() as connection:
        rows = list_classes(connection, kind, status, limit or None)
    _print_classes(
        rows,
        as_json,
        "No class matches." if kind or status else "No classes yet: import issues, then run `faultatlas classify`.",
    )


@app.command()
def search(
    text: Annotated[
        list[str], typer.Argument(metavar="TEXT...", parser=escaped, help="Words from a message, frame or title.")
    ],
    limit: Limit = 30,
    as_json: arguments.AsJson = False,
) -> None:
    """Find the classes whose failures hold all these words."""
    from faultatlas_miner.store.catalogue import search_classes

    words = " ".join(text).split()
    if not words:
        raise UsageError("give some words to search for")
    with Workspace.from_environment().store.read() as connection:
        rows = search_classes(connection, words[:50], limit or None)
    _print_classes(rows, as_json, "No class matches. To match a whole error, pipe it to `faultatlas triage`.")


@app.command()
def show(class_id: arguments.ClassId, limit: Limit = 30, as_json: arguments.AsJson = False) -> None:
    """Show a class: its sample, why each issue is in it, and the tracker's links."""
    from faultatlas_flows.cli.failure_view import show_failure, show_field
    from faultatlas_miner.store import catalogue
    from faultatlas_miner.store.failures import load_failures

    workspace = Workspace.from_environment()
    with workspace.store.read() as connection:
        row = catalogue.get_class(connection, class_id)
        members = catalogue.class_members(connection, row["class_id"])
        links = catalogue.class_links(connection, row["class_id"])
        sample = load_failures(connection, [row["representative_key"]]).get(
            (row["representative_key"], row["representative_failure"])
        )
    if as_json:
        print_json(row | {"members": members, "links": links})
        return
    if row["class_id"] != class_id.lower():
        tell(f"{class_id} was merged into {row['class_id']}.")
    show_field("Class", f"{row['class_id']}  {_title(row)}")
    show_field("Kind", ", likely cause: ".join(filter(None, (row["kind"], row["cause"]))))
    show_field("Status", row["status"])
    show_field("Issues", row["issues"])
    show_field("Reporters", row["reporters"])
    show_field("Seen", row["first_seen"] and f"{row['first_seen']:%Y-%m-%d} to {row['last_seen']:%Y-%m-%d}")
    show_field("Versions", ", ".join(row["versions"]))
    for link in links:
        elsewhere = f" (class {link['target_class']})" if link["target_class"] not in (None, row["class_id"]) else ""
        show_field(
            "Fixed by" if link["relation"] == "fix" else "Duplicate",
            f"{link['target']}{elsewhere}, says {link['issue_key']}",
        )
    show_field("Sample", row["representative_key"])
    if sample:
        show_failure(sample, workspace.profiles.get(row["profile"]))
    print()
    shown = members[-limit:]
    cells = [
        (m["issue_key"], m["created_at"] and m["created_at"].date(), m["framework_version"], m["reason"]) for m in shown
    ]
    print_table(("Issue", "Opened", "Version", "Why it is here"), cells)
    if len(shown) < len(members):
        tell(f"These are the latest {len(shown)} of {len(members)}; --limit 0 lists all.")


def _title(row: "Row") -> str:
    return f"[generic symptom] {row['title']}" if row["generic"] else str(row["title"])


def _print_classes(rows: list["Row"], as_json: bool, if_none: str) -> None:
    if as_json:
        for row in rows:
            print_json(row)
    elif rows:
        cells = [(r["class_id"], r["issues"], r["reporters"], r["kind"], r["status"], _title(r)) for r in rows]
        print_table(("Class", "Issues", "People", "Kind", "Status", "Title"), cells)
    else:
        tell(if_none)
