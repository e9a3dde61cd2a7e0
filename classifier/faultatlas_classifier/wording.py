"""A message without what varies between two reports of it: numbers, shapes, paths and users' names."""

import re
from functools import lru_cache

from faultatlas_classifier.rules import Rules

_LONGEST_TEMPLATE = 240
_MOST_WORDS = 24

MASK = "…"

_QUOTED = re.compile(r"""(?<![\w\])])(?:[bu]?'[^']{0,300}'|[bu]?"[^"]{0,300}"|‘[^’]{0,300}’)(?!\w)""")
_VALUES = tuple(
    re.compile(pattern)
    for pattern in (
        r"<[^<>]{1,200} at 0x\w+>",
        # paths
        r"(?<![\w.~:/\\-])(?>(?:[\w.~:-]*+[/\\]){2,})[\w.~:-]*|(?<![\w.~-])[\w.~-]++[/\\][\w-]*[\d_.][\w.-]*\w",
        # data types
        r"\b(?:(?:paddle|torch|tf|np|numpy|VarType)\.)?(?i:u?int|b?float|complex|fp|bf)\d{1,3}(?:_t|_ref)?\b",
        r"\b(?:double|float|long|int|bool)\b(?![(])|\b(?:None|nan|inf)\b(?=[,\])])|\?(?=[,\])])",
        # numbers, and generated names such as fc_0.w_0
        r"\b0x[0-9a-fA-F]+|\b[\w.@]{1,80}_\d[\w.@]{0,80}(?<!\.)"
        r"|(?<![A-Za-z_])-?\d++(?!\.x\b)(?:\.\d+|\.(?= ?[KMGTPE]i?B))*(?:e[-+]?\d+)?(?: ?[KMGTPE]i?B\b|[LfB]\b)?",
        # shapes and other lists of what is masked by now
        r"(?<![\w\]])[\[({][…,\s\[\]()]{0,400}…[…,\s\[\]()]{0,400}?[\])}]",
        r"…(?:[,\s]+…)+",
    )
)
_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Za-z][a-z]+|[\u4e00-\u9fff]{1,2}")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|(?<!s)s|e)$")


@lru_cache(maxsize=1 << 12)
def template_of(message: str, keep_names: bool = False) -> str:
    """`Got [3, 4] from 'a.txt'` gives `Got … from …`. With `keep_names`, quoted text stays."""
    for pattern in _VALUES if keep_names else (_QUOTED, *_VALUES):
        message = pattern.sub(MASK, message)
    return " ".join(message.replace("`", "").split())[:_LONGEST_TEMPLATE].rstrip(" .。")


def words_of(text: str, rules: Rules) -> tuple[str, ...]:
    """The first distinct words that carry meaning, each in one spelling. What comes later is usually advice."""
    words = (_stem(word.lower(), rules) for word in _WORD.findall(text))
    return tuple(dict.fromkeys(filter(None, words)))[:_MOST_WORDS]


@lru_cache(maxsize=1 << 15)
def _stem(word: str, rules: Rules) -> str:
    return "" if word in rules.filler else _ENDING.sub("", rules.synonyms.get(word, word))


def subject_of(message: str, rules: Rules) -> str | None:
    """For a message whose point is a name, such as a missing module: its family and that name."""
    for pattern, family in rules.subjects:
        if found := pattern.search(message):
            # `cannot import name 'b' from 'a'` is about `a.b`.
            last = pattern.groupindex.get("last")
            order = sorted(range(1, pattern.groups + 1), key=lambda group: group == last)
            return f"{family} {'.'.join(filter(None, map(found.group, order)))}"
    return None
