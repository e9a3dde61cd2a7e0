"""`faultatlas parse`"""

from collections.abc import Iterator
from dataclasses import fields
from functools import partial

import typer

from faultatlas_flows.cli import arguments
from faultatlas_flows.cli.console import to_json
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.parallel import batches, map_batches, text_size
from faultatlas_miner.profiles import Profile, Profiles
from faultatlas_miner.records import Environment, Failure, Issue, Link, ParsedIssue, Script
from faultatlas_miner.sources.files import IssueFiles, latest

app = typer.Typer()

_FIELDS = {record: [field.name for field in fields(record)] for record in (Environment, Failure, Link, Script)}


@app.command()
def parse(
    paths: arguments.PathsOrInput = None,
    as_json: arguments.AsJson = False,
    repo: arguments.Repo = None,
    profile: arguments.ProfileName = None,
    encoding: arguments.Encoding = "utf-8",
) -> None:
    """Show the failures in issues. Stores nothing."""
    profiles = Workspace.from_environment().profiles
    profiles.choose(profile, repo)
    files = IssueFiles(arguments.paths_or_input(paths), repo, encoding)
    issues = latest(files)
    if as_json:
        for lines in map_batches(partial(_json_lines, profiles, profile), batches(issues, text_size)):
            print(lines)
    else:
        from faultatlas_flows.cli.failure_view import show_issue

        for issue, parsed, chosen in _parsed(profiles, profile, issues):
            show_issue(issue, parsed, chosen)
    arguments.raise_problems(files.problems)


def _parsed(profiles: Profiles, name: str | None, issues: list[Issue]) -> Iterator[tuple[Issue, ParsedIssue, Profile]]:
    from faultatlas_miner.parse.issue import parse_issue, redacted

    for issue in map(redacted, issues):
        profile = profiles.choose(name, issue.repo)
        yield issue, parse_issue(issue, profile), profile


def _json_lines(profiles: Profiles, name: str | None, issues: list[Issue]) -> str:
    return "\n".join(to_json(_row(*parsed)) for parsed in _parsed(profiles, name, issues))


def _row(issue: Issue, parsed: ParsedIssue, profile: Profile) -> dict[str, object]:
    return {
        "repo": issue.repo,
        "number": issue.number,
        "title": issue.title,
        "profile": profile.name,
        **_values(parsed.environment),
        "screenshot_only": parsed.screenshot_only,
        "failures": [_values(f) | {"frames": [frame._asdict() for frame in f.frames]} for f in parsed.failures],
        "scripts": list(map(_values, parsed.scripts)),
        "links": list(map(_values, parsed.links)),
    }


def _values(record: Environment | Failure | Link | Script) -> dict[str, object]:
    return {name: getattr(record, name) for name in _FIELDS[type(record)]}
