"""One row of a file as an issue, whether GitHub's REST API, `gh issue list` or a spreadsheet named its fields."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta, timezone
from functools import lru_cache
from typing import Any

from faultatlas_miner.records import Comment, Issue
from faultatlas_miner.sources import limits

DATE_FIELDS = ("createdat", "updatedat", "closedat")
REPO = re.compile(r"[A-Za-z0-9_][\w.-]*/[\w.-]+", re.ASCII)

_SYNONYMS = {
    **dict.fromkeys(("no", "num", "#"), "number"),
    **dict.fromkeys(("user", "userlogin", "authorlogin", "reporter"), "author"),
    **{name: f"{name}at" for name in ("created", "updated", "closed")},
    "repository": "repo",
}
_IN_URL = re.compile(rf"/repos/({REPO.pattern})|://[^/]+/({REPO.pattern})/(?:issues|pull)/\d", re.ASCII)
_URL_FIELDS = ("htmlurl", "url", "issueurl")
_OPTIONAL = ("title", "author", "state", "labels", "created_at", "updated_at", "closed_at")
_OF_ISSUE = re.compile(r"/issues/(\d{1,15})/?$", re.ASCII)
_OF_COMMENT = re.compile(r"#issuecomment-\d|/(?:issues|pulls)/comments/\d")
_NUMBER = re.compile(r"#?(\d{1,15}|\d{1,3}(?:[,.' \xa0\u202f]\d{3}){1,4})(?:[.,]0{1,2})?", re.ASCII)
_LONGEST_DATE = 100
_CHINESE_DATE = (
    (r"\(?(?:星期|周)[一二三四五六日天]\)?|日|秒", " "),
    (r" ?[年月] ?", "/"),
    (r"[时時]|分(?=\d)", ":"),
    ("分", ""),
    (r"上午 ?([\d:]+)", r" \1 AM"),
    (r"下午 ?([\d:]+)", r" \1 PM"),
)


class RowError(ValueError):
    """A row that is no issue. The message says why."""


class OtherDataError(RowError):
    """Sound data that is about something else, which a folder may hold."""


Rows = Iterator[tuple[int, dict[str, Any] | RowError]]
"""A file's rows, normalised, each with the line where it starts."""


def too_long() -> RowError:
    return RowError(f"the row is longer than the limit of {limits.LONGEST_ROW:,} characters")


@lru_cache(maxsize=1024)
def field_name(header: str) -> str:
    """`Issue Number`, `createdAt` and `created_at` give `number` and `createdat`."""
    name = re.sub(r"[^a-z#]", "", header.lower())
    name = name if name == "issueurl" else name.removeprefix("issue")
    return _SYNONYMS.get(name, name)


def normalise(row: Mapping[str, Any]) -> dict[str, Any]:
    return {field_name(key[:100]): value for key, value in row.items()}


def is_pull_request(row: Mapping[str, Any]) -> bool:
    marker = row.get("pullrequest")
    if isinstance(marker, str):
        marker = marker.strip().lower() not in ("", "none", "null", "nan", "false", "0")
    return marker == {} or bool(marker) or bool(re.search(r"/pull/\d+$", _url(row)))


def is_issue_like(row: Mapping[str, Any]) -> bool:
    """A dump of comments has bodies, too."""
    return "body" in row and not (_OF_COMMENT.search(_url(row)) and "title" not in row)


def to_issue(row: Mapping[str, Any], path: str, repo: str | None) -> Issue:
    """`row` is normalised. `path` names the issue if it has no number."""
    if not is_issue_like(row):
        raise OtherDataError("a comment; put it in its issue's `comments`" if "body" in row else "no `body`")
    url, number, comments = _url(row), _number(row.get("number")), _nodes(row.get("comments"))
    if number is None and (repo or _repo(row)) and (found := _OF_ISSUE.search(url)):
        number = int(found[1])
    return Issue(
        body=_text(row["body"], "body"),
        title=_text(row.get("title"), "title").strip(),
        repo=repo or _repo(row),
        number=number,
        path=path if number is None else None,
        author=_name(row.get("author"), "login"),
        state=_text(row.get("state"), "state").strip().lower() or None,
        labels=_labels(_nodes(row.get("labels"))),
        created_at=_date(row.get("createdat")),
        updated_at=_date(row.get("updatedat")),
        closed_at=_date(row.get("closedat")),
        url=_text(url, "url") if url.startswith(("https://", "http://")) else None,
        comments=tuple(map(_comment, _few(comments, "comments"))) if isinstance(comments, list) else None,
        unsaid=(*(name for name in _OPTIONAL if field_name(name) not in row), *(() if url else ("url",))),
    )


def names_issue(name: str, key: str) -> bool:
    """Whether what a person typed (a number, `OWNER/REPO#NUMBER`, a URL or a path) can mean the issue with this key."""
    name = re.sub(r"^https?://[^/]+/(.+)/issues/(\d+).*", r"\1#\2", name.strip())
    return key == name.lower() or key.endswith((f"#{name.removeprefix('#')}", f"/{name}")) or key == name


def _text(value: object, name: str) -> str:
    if isinstance(value, dict | list):
        raise RowError(f"`{name}` is not text")
    text = "" if value is None else str(value)
    if len(text) > limits.LONGEST_BODY:
        raise RowError(f"`{name}` is longer than the limit of {limits.LONGEST_BODY:,} characters")
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    # JSON can hold half of a surrogate pair, and DuckDB cannot.
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def _number(value: object) -> int | None:
    text = "" if value is None else unicodedata.normalize("NFKC", str(value)).strip()
    if not text:
        return None
    if re.fullmatch(r"\d(?:\.\d{1,14})?[eE]\+?0?\d", text) and float(text).is_integer():
        return int(float(text))
    if found := _NUMBER.fullmatch(text):
        return int(re.sub(r"\D", "", found[1]))
    raise RowError(f"`number` is {text[:40]!r}, not an issue number")


def _url(row: Mapping[str, Any]) -> str:
    return str(next(filter(None, map(row.get, _URL_FIELDS)), "")).strip()


def _nodes(value: object) -> object:
    """GraphQL wraps a list."""
    return value.get("nodes") if isinstance(value, dict) else value


def _repo(row: Mapping[str, Any]) -> str | None:
    for key in (*_URL_FIELDS, "repositoryurl"):
        if found := _IN_URL.search(str(row.get(key) or "")):
            return found[1] or found[2]
    name = _name(row.get("repo"), "nameWithOwner")
    return name if name and REPO.fullmatch(name) else None


def _name(value: object, key: str) -> str | None:
    return _text(value.get(key) if isinstance(value, dict) else value, key).strip() or None


def _labels(value: object) -> tuple[str, ...]:
    value = re.split("[,;]", value, maxsplit=limits.LONGEST_LIST) if isinstance(value, str) else value
    labels = _few(value, "labels") if isinstance(value, list) else ()
    return tuple(name for label in labels if (name := _name(label, "name")))


def _few(values: list[object], name: str) -> list[object]:
    if len(values) > limits.LONGEST_LIST:
        raise RowError(f"more than the limit of {limits.LONGEST_LIST:,} {name}")
    return values


def _comment(value: object) -> Comment:
    row = normalise(value) if isinstance(value, dict) else {"body": value}
    return Comment(_text(row.get("body"), "comment"), _name(row.get("author"), "login"), _date(row.get("createdat")))


def _date(value: object) -> datetime | None:
    if value is None or str(value).strip().lower() in ("", "null", "none", "nat", "nan"):
        return None
    try:
        moment = value if isinstance(value, datetime) else _read_date(str(value).strip())
        moment = moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    except (ValueError, ArithmeticError, OSError) as error:
        reason = error if isinstance(error, RowError) else "is not a date"
        raise RowError(f"{str(value)[:40]!r} {reason}; write dates as 2024-01-31") from None
    # `gh` writes the year 1 for "never".
    return moment if moment.year > 1 else None


def _read_date(text: str) -> datetime:
    if re.fullmatch(r"\d{10}(\d{3})?", text):
        # Seconds or milliseconds, as pandas writes them.
        return datetime.fromtimestamp(int(text[:10]), UTC)
    if re.fullmatch(r"[345]\d{4}(?:\.\d+)?", text):
        # Days, as a spreadsheet counts them.
        return datetime(1899, 12, 30) + timedelta(seconds=round(float(text) * 86400))
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        day_first, month_first = spelled_dates(text)
    if day_first != month_first:
        raise RowError("could have the day or the month first")
    return day_first


def spelled_dates(text: str) -> tuple[datetime, datetime]:
    """A date as a person or a spreadsheet spells it, read with the day first and with the month first."""
    from dateutil.parser import parse

    if len(text) > _LONGEST_DATE:
        raise ValueError(text)
    text = unicodedata.normalize("NFKC", text)
    for chinese, western in _CHINESE_DATE:
        text = re.sub(chinese, western, text)
    if len(re.findall(r"\d+|[A-Za-z]{3,}", text)) < 3:
        raise ValueError(text)
    year_first, dotted = re.match(r"\d{4}", text), re.match(r"\d\d?\.\d\d?\.", text)
    return parse(text, dayfirst=not year_first, tzinfos=_zone), parse(text, dayfirst=bool(dotted), tzinfos=_zone)


def _zone(name: str | None, offset: int | None) -> timezone | None:
    if name and offset is None:
        # CST is both Chicago's and Beijing's.
        raise RowError(f"has the time zone {name}, which is not an offset")
    return None if offset is None else timezone(timedelta(seconds=offset))
