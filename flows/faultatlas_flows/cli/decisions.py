"""`faultatlas merge`, `split`, `rename`, `mark`, `undo` and `decisions`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from faultatlas_flows.cli import arguments
from faultatlas_flows.cli.console import print_json, print_table, tell
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.errors import FaultatlasError
from faultatlas_miner.text import escaped

if TYPE_CHECKING:
    from faultatlas_classifier.decisions import Decision

app = typer.Typer()
log = typer.Typer(help="List people's decisions, or move them through a text file.")
app.add_typer(log, name="decisions")


@app.command()
def merge(
    class_id: arguments.ClassId, others: Annotated[list[str], typer.Argument(metavar="OTHER_ID...", parser=escaped)]
) -> None:
    """Merge classes into the first. Their ids then lead to it."""
    from faultatlas_flows import deciding

    _done(deciding.merge(Workspace.from_environment(), class_id, others))


@app.command()
def split(class_id: arguments.ClassId, issues: arguments.Issues) -> None:
    """Move issues out of a class, into one new class."""
    from faultatlas_flows import deciding
    from faultatlas_miner.store.catalogue import class_of

    workspace = Workspace.from_environment()
    decision = deciding.split(workspace, class_id, issues)
    _done(decision)
    with workspace.store.read() as connection:
        print(class_of(connection, decision.others[0].issue, decision.others[0].failure))


@app.command()
def rename(class_id: arguments.ClassId, title: Annotated[str, typer.Argument(metavar="TITLE", parser=escaped)]) -> None:
    """Give a class a title of your own."""
    from faultatlas_flows import deciding

    _done(deciding.rename(Workspace.from_environment(), class_id, title))


@app.command()
def mark(class_id: arguments.ClassId, value: Annotated[str, typer.Argument(metavar="MARK")]) -> None:
    """Mark a class as intended, or set its kind or its cause (user, environment, framework)."""
    from faultatlas_flows import deciding

    _done(deciding.mark(Workspace.from_environment(), class_id, value))


@app.command()
def undo(decision_id: Annotated[str | None, typer.Argument(metavar="[DECISION]", parser=escaped)] = None) -> None:
    """Take back a decision, by default the last."""
    from faultatlas_flows import deciding

    tell(f"Undone: {deciding.undo(Workspace.from_environment(), decision_id).summary}.")


@log.callback(invoke_without_command=True)
def list_decisions(context: typer.Context, as_json: arguments.AsJson = False) -> None:
    if context.invoked_subcommand:
        return
    if as_json:
        for decision in _stored():
            print_json(decision.model_dump(mode="json"))
    else:
        cells = [
            (d.decision_id, f"{d.made_at:%Y-%m-%d %H:%M}", "undone" if d.undone else "", d.summary) for d in _stored()
        ]
        print_table(("Decision", "Made (UTC)", "", "What"), cells)


@log.command()
def export() -> None:
    """Print all decisions as indented JSON, to keep and review in git."""
    from faultatlas_classifier.decisions import to_text

    print(to_text(_stored()))


@log.command()
def load(path: Annotated[Path, typer.Argument(metavar="FILE")], encoding: arguments.Encoding = "utf-8") -> None:
    """Add the decisions of an exported file. Where the file and the store both have one, the file wins."""
    from faultatlas_classifier.decisions import from_text
    from faultatlas_flows import deciding
    from faultatlas_miner.sources.limits import LONGEST_ROW
    from faultatlas_miner.sources.opening import READ_ERRORS, codec_for, describe_error, open_text, undecodable

    try:
        with open_text(path, codec_for(encoding)) as file:
            text = file.read(LONGEST_ROW + 1)
        if len(text) > LONGEST_ROW:
            raise FaultatlasError(f"{path}: longer than the limit of {LONGEST_ROW:,} characters")
        if fault := undecodable(text):
            raise fault
    except READ_ERRORS as error:
        raise FaultatlasError(f"{path}: {describe_error(error, encoding)}") from error
    decisions = from_text(text, str(path))
    deciding.adopt(Workspace.from_environment(), decisions)
    tell(f"Loaded {len(decisions):,} decisions.")


def _stored() -> list["Decision"]:
    from faultatlas_classifier.decisions import load_decisions

    with Workspace.from_environment().store.read() as connection:
        return load_decisions(connection)


def _done(decision: "Decision") -> None:
    tell(f"Done: {decision.summary}. `faultatlas undo {decision.decision_id}` takes it back.")
