"""The rules that a profile adds: its banners, its notices and its error codes."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from faultatlas_miner.parse.dialects.exceptions import is_mention
from faultatlas_miner.parse.dialects.native import read_numbered
from faultatlas_miner.parse.tokens import Alarm, Opening, Rule, Token, number
from faultatlas_miner.profiles import Banner, Notice, Profile


def rules(profile: Profile) -> Iterator[Rule]:
    for banner in profile.banners:
        yield Rule((banner.anchor,), rf"(?:{banner.pattern})(?:\s{{0,4}}-{{3,}}+)?", partial(_read_banner, banner))
    for notice in profile.notices:
        yield Rule((notice.anchor,), notice.pattern, partial(_read_notice, notice))
    if profile.codes and not profile.codes_are_exceptions:
        # A code in brackets is also how people name one in a sentence, where a sentence does not start after it.
        yield Rule(tuple(f"({code})" for code in profile.codes), r"\(\w+\) {0,2}(?=[A-Z`]|\w+\(\))", _read_code)


def _read_banner(banner: Banner, found: re.Match[str]) -> Sequence[Token]:
    if banner.opens == "summary":
        return (Alarm(*found.span(), "summary"),)
    opening = Opening(
        *found.span(), banner.opens, banner.innermost_first, True, banner.after_message, banner.opens == "raised"
    )
    return (opening, *read_numbered(found.string, found.end())) if banner.opens == "native" else (opening,)


def _read_notice(notice: Notice, found: re.Match[str]) -> Sequence[Token]:
    parts = found.groupdict()
    return (
        Alarm(*found.span(), notice.kind, None, parts.get("message"), parts.get("path"), number(parts.get("line"))),
    )


def _read_code(found: re.Match[str]) -> Sequence[Token]:
    # The code is left in the message, which is where every other spelling of it is found.
    return () if is_mention(found.string, found.start()) else (Alarm(found.start(), found.start(), "exception"),)
