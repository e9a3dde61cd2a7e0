"""Everything that one issue holds."""

import re
from dataclasses import replace

from faultatlas_miner.parse.environment import read_environment
from faultatlas_miner.parse.failures import parse_failures
from faultatlas_miner.parse.links import find_links
from faultatlas_miner.parse.redaction import redact
from faultatlas_miner.parse.repeats import distinct
from faultatlas_miner.parse.scripts import find_scripts
from faultatlas_miner.profiles import Profile
from faultatlas_miner.records import Issue, ParsedIssue, Script

_MARKDOWN_IMAGE = re.compile(r"!\[[^\[\]\n]{0,200}\]\(")


def redacted(issue: Issue) -> Issue:
    title, body = redact(issue.title), redact(issue.body)
    if not issue.comments and (title, body) == (issue.title, issue.body):
        return issue
    comments = issue.comments and tuple(replace(comment, body=redact(comment.body)) for comment in issue.comments)
    return replace(issue, title=title, body=body, comments=comments)


def parse_issue(issue: Issue, profile: Profile) -> ParsedIssue:
    failures = parse_failures(issue.body, profile)
    if not any(failure.message for failure in failures):
        # Beside an error in the body, the one in the title is only a retelling.
        titled = parse_failures(issue.title, profile, "title")
        if titled and len(failures) == 1 and failures[0].exception in (None, titled[0].exception):
            failures, titled = [replace(titled[0], frames=failures[0].frames)], []
        failures += titled
    scripts = find_scripts(issue.body, profile)
    own_words = [issue.body, issue.title]
    for index, comment in enumerate(issue.comments or ()):
        failures += parse_failures(comment.body, profile, "comment", index)
        scripts += find_scripts(comment.body, profile, index)
        # Other people's versions are not the reporter's.
        if comment.author == issue.author:
            own_words.append(comment.body)
    first_scripts: dict[str, Script] = {}
    for script in scripts:
        first_scripts.setdefault(script.code, script)
    return ParsedIssue(
        failures=tuple(distinct(failures) if issue.comments else failures),
        environment=read_environment(own_words, profile),
        scripts=tuple(first_scripts.values()),
        links=find_links(issue),
        screenshot_only=not failures and _has_image(issue.body),
    )


def _has_image(text: str) -> bool:
    return "<img" in text or ("![" in text and bool(_MARKDOWN_IMAGE.search(text)))
