"""`faultatlas triage` and `evaluate`"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from faultatlas_flows.cli import arguments
from faultatlas_flows.cli.console import print_json, print_table, tell
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.sources.files import IssueFiles, latest

app = typer.Typer()


@app.command()
def triage(
    paths: arguments.PathsOrInput = None,
    as_json: arguments.AsJson = False,
    repo: arguments.Repo = None,
    profile: arguments.ProfileName = None,
    encoding: arguments.Encoding = "utf-8",
) -> None:
    """Match issues against the stored classes. Stores nothing."""
    from faultatlas_classifier.triage import Triager
    from faultatlas_flows.cli.failure_view import show_field, show_heading

    workspace = Workspace.from_environment()
    files = IssueFiles(arguments.paths_or_input(paths), repo, encoding)
    triager = Triager(workspace.store, workspace.profiles)
    if not triager.classes:
        tell("There are no classes to match yet: import issues, then run `faultatlas classify`.")
    for issue in latest(files):
        result = triager.triage(issue, profile)
        if as_json:
            print_json(asdict(result) | {"similar": [member._asdict() for member in result.similar]})
            continue
        show_heading(issue)
        show_field(
            "Class",
            f"{result.class_id}, {result.status} (confidence {result.confidence:.2f})" if result.class_id else "none",
        )
        show_field("Why", result.reason)
        show_field("Labels", ", ".join(result.labels))
        for member in result.similar:
            show_field("Earlier", f"{member.url or member.key}  {member.title}")
    arguments.raise_problems(files.problems)


@app.command()
def evaluate(
    labels: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="CSV or JSON rows of number and label. Default: the tracker's duplicate links."
        ),
    ] = None,
    column: Annotated[str, typer.Option(metavar="NAME", help="The field that holds the label.")] = "label",
    encoding: arguments.Encoding = "utf-8",
    as_json: arguments.AsJson = False,
) -> None:
    """Measure the classes and the triage on your own issues, replayed in time order."""
    from faultatlas_flows.evaluating import evaluate_workspace

    for result in evaluate_workspace(Workspace.from_environment(), labels, column, encoding):
        if as_json:
            print_json(asdict(result))
            continue
        triaged = (
            "none" if value is None else f"{value:.3f}" for value in (result.triage_precision, result.triage_recall)
        )
        print(f"{result.issues:,} labelled issues ({result.profile})")
        print(f"Classes: precision {result.precision:.3f}, recall {result.recall:.3f}, F1 {result.f1:.3f} (B-cubed)")
        print("Triage:  precision {}, recall {}\n".format(*triaged))
        cells = [(c.sort, c.matches, f"{c.confidence:.2f}", f"{c.right / c.matches:.2f}") for c in result.calibration]
        print_table(("Match", "Count", "Stated confidence", "Share right"), cells)
