"""What a thread says about duplicates and fixes. Trackers note both in prose."""

import re
from collections.abc import Iterator

from faultatlas_miner.records import Issue, Link

_REFERENCE = re.compile(
    r"(?:https://github\.com/(?P<url>[\w.-]+/[\w.-]+)/(?:issues|pull)/|(?P<repo>\b[\w.-]{1,60}/[\w.-]{1,100})?#"
    r"|issue ?|PR ?)(?P<number>[1-9]\d{0,8})(?!\d)",
    re.ASCII,
)
_SENTENCE_END = re.compile(r"[\n。！]|\. |[,;，；](?! ?(?:#|https))")
_FIX = re.compile(r"(?i)\b(?:fixed|resolved|solved|addressed|closed) (?:by|in|with|via)\b|修复|修好")
_DUPLICATE = re.compile(
    r"(?i)\bdup(?:licate|e)?s? (?:of|with|to)\b|\bsame (?:issue |problem |bug )?as\b"
    r"|同一个?问题|[和与跟].{1,120}重复|重复了|重复(?:的)?(?:问题|issue)|请移步"
)
_DOUBT = re.compile(r"(?i)[?？吗]|什么时候|\b(?:not|never|maybe)\b|n't\b|[不没未]")


def find_links(issue: Issue) -> tuple[Link, ...]:
    links = (link for comment in issue.comments or () for link in _links(comment.body[:20_000], issue.repo or ""))
    return tuple(link for link in dict.fromkeys(links) if link.target != issue.key)


def _links(text: str, repo: str) -> Iterator[Link]:
    for sentence in _SENTENCE_END.split(re.sub(r"(?m)^>.*", "", text)):
        fix, duplicate = _FIX.search(sentence), _DUPLICATE.search(sentence)
        if (fix or duplicate) and not _DOUBT.search(sentence):
            for found in _REFERENCE.finditer(sentence[:1000]):
                target = f"{(found['url'] or found['repo'] or repo).lower()}#{int(found['number'])}"
                yield Link("duplicate" if duplicate else "fix", target)
