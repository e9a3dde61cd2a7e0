"""Finding tokens. One pass locates every dialect's anchors, so text without them costs almost nothing."""

import re
import string
from collections import defaultdict
from functools import cache

from ahocorasick_rs import AhoCorasick, Implementation, MatchKind

from faultatlas_miner.parse.dialects import banners, builds, crashes, exceptions, native, notebooks, python
from faultatlas_miner.parse.tokens import Alarm, Rule, Token, line_before
from faultatlas_miner.profiles import Profile

MAX_ALARMS = 1000
"""A text is read up to this many error lines. Past that it is a log that repeats itself."""

_NAME = string.ascii_letters + string.digits + "_."
_BACKWARDS = {"path": re.compile(r"[^\s`'\"()│]*"), "word": re.compile(r"\S*")}
_LONGEST_LINE_HEAD = 400
_compile = cache(re.compile)


class Lexer:
    def __init__(self, profile: Profile) -> None:
        rules: dict[str, list[Rule]] = defaultdict(list)
        tables = (python, notebooks, native, crashes, builds, exceptions)
        for rule in (*banners.rules(profile), *(rule for table in tables for rule in table.RULES)):
            for anchor in rule.anchors:
                rules[anchor].append(rule)
        # Only the longest anchor at a place is reported, so it also stands for those that it starts with.
        self._rules = [
            [
                rule
                for prefix in sorted(rules, key=len, reverse=True)
                if anchor.startswith(prefix)
                for rule in rules[prefix]
            ]
            for anchor in rules
        ]
        self.anchors = frozenset(rules)
        self._finder = AhoCorasick(list(rules), MatchKind.LeftmostLongest, implementation=Implementation.DFA)

    def tokens(self, text: str) -> list[Token]:
        """Tokens in order of position. They never overlap."""
        tokens: list[Token] = []
        tried: dict[Rule, int] = {}
        done = alarms = 0
        for anchor, offset, _ in self._finder.find_matches_as_indexes(text):
            if offset < done:
                continue
            for rule in self._rules[anchor]:
                start = offset if rule.begins == "anchor" else _start(rule, text, offset)
                if start is None or tried.get(rule) == start:
                    continue
                tried[rule] = start
                found = _compile(rule.pattern).match(text, max(start, done))
                if found and (read := rule.read(found)):
                    tokens += read
                    done = read[-1].end
                    alarms += type(read[-1]) is Alarm
                    break
            if alarms >= MAX_ALARMS:
                break
        return tokens


def _start(rule: Rule, text: str, offset: int) -> int | None:
    if rule.begins == "line":
        return text.rfind("\n", max(0, offset - _LONGEST_LINE_HEAD), offset) + 1 or None
    head = line_before(text, offset, 120 if rule.begins == "name" else _LONGEST_LINE_HEAD)
    if rule.begins == "name":
        length = len(head) - len(head.rstrip(_NAME))
        return None if length == 120 else offset - length
    word = _BACKWARDS[rule.begins].match(head[::-1])
    return offset - word.end() if word and word.end() < _LONGEST_LINE_HEAD else None


@cache
def lexer_for(profile: Profile) -> Lexer:
    return Lexer(profile)
