"""A failure as a person reads it in a terminal."""

import textwrap
from itertools import groupby

import typer

from faultatlas_miner.parse.origins import base_name, package_path, telling_frames
from faultatlas_miner.profiles import Profile
from faultatlas_miner.records import Failure, Frame, Issue, ParsedIssue
from faultatlas_miner.text import printable

_STACKS = {"raised": "Raised at", "op_creation": "Operator created at", "native": "Native stack"}
_WIDTH = 110
_SHORT_STACK = 8


def _say(text: str, *, colour: str | None = None, bold: bool = False, dim: bool = False) -> None:
    typer.secho(printable(text), fg=colour, bold=bold, dim=dim)


def show_field(label: str, value: object) -> None:
    if value:
        _say(
            textwrap.fill(str(value), _WIDTH, initial_indent=f"  {label:<11}", subsequent_indent=" " * 13, max_lines=8)
        )


def show_heading(issue: Issue) -> None:
    name = issue.key if issue.number is not None else base_name(issue.key)
    _say(f"{'standard input' if name == '-' else name}  {issue.title}".rstrip(), bold=True)


def show_issue(issue: Issue, parsed: ParsedIssue, profile: Profile) -> None:
    show_heading(issue)
    stated = parsed.environment
    versions = {profile.name: stated.framework_version, "Python": stated.python_version}
    versions |= {"CUDA": stated.cuda_version, "cuDNN": stated.cudnn_version, "": stated.os, "GPU": stated.gpu}
    show_field("Runs on", ", ".join(f"{name} {version}".strip() for name, version in versions.items() if version))
    show_field("Scripts", ", ".join(f"{s.code.count(chr(10))} lines ({s.form})" for s in parsed.scripts))
    if not parsed.failures:
        _say("  No error text; there is only a screenshot." if parsed.screenshot_only else "  No failure found.")
    for failure in parsed.failures:
        show_failure(failure, profile)
    _say("")


def show_failure(failure: Failure, profile: Profile) -> None:
    name = " ".join(filter(None, (failure.exception, failure.error_code and f"({failure.error_code})")))
    where = f"in comment {failure.comment + 1}" if failure.comment is not None else f"in the {failure.part}"
    _say(f"\n{name or 'Error'} {where}{', cut off' if failure.truncated else ''}", colour="red", bold=True)
    show_field("Message", failure.message)
    show_field("Cause", failure.cause)
    show_field("Check" if failure.check else "Hint", failure.check or failure.hint)
    show_field(
        "Operator", failure.operator or (failure.inferred_operator and f"{failure.inferred_operator} (from the frames)")
    )
    show_field("Source", failure.source_file and f"{failure.source_file}:{failure.source_line}")
    show_field("Library", failure.vendor and f"{failure.vendor} error {failure.vendor_code or ''}")
    for later in failure.followed_by:
        show_field("Then", later)
    telling = set(telling_frames(failure, profile))
    for (_, role), frames in groupby(failure.frames, lambda frame: (frame.stack, frame.role)):
        _say(f"  {_STACKS[role]} (innermost first)")
        _show_stack(list(frames), telling)


def _show_stack(frames: list[Frame], telling: set[Frame]) -> None:
    for matters, run in groupby(dict.fromkeys(frames), telling.__contains__):
        shown = list(run)
        hidden = 0 if matters or len(frames) <= _SHORT_STACK or len(shown) <= 2 else len(shown) - 1
        for frame in shown[: len(shown) - hidden]:
            file = frame.file and (package_path(frame.file) or frame.file)
            place = f"{file}:{frame.line}" if file and frame.line else file or ""
            line = f"  {'>' if matters else ' '} {frame.origin:<9}  {frame.function or '?'}  {place}".rstrip()
            _say(line, colour="yellow" if matters else None, dim=not matters)
            if matters and frame.code:
                _say(f"{'':17}{frame.code[: _WIDTH - 17]}")
        if hidden:
            _say(f"{'':15}… {hidden} more", dim=True)
