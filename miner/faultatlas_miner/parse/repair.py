"""Undoing what happens to a log on its way into an issue.

Flattening, gluing and double spacing need no repair: the lexer finds a token anywhere in a line, across any space.
"""

import html
import re
from collections.abc import Mapping

from faultatlas_miner.parse import prefixes
from faultatlas_miner.parse.rewriting import Rewritten
from faultatlas_miner.parse.survey import Survey
from faultatlas_miner.parse.wrapping import unwrap

_BARE_COLOUR = r"(?:\\x1b|\\033|\\u001b|\\e|\^\[|#033|[␛\ufffd←?])?\[[0-9;]{1,16}m"
_COLOURS = [f"{mark}{code}" for mark in "[;" for code in (*range(30, 40), *range(90, 98))]

_SPELLINGS: tuple[tuple[str, re.Pattern[str], str], ...] = tuple(
    (gate, re.compile(pattern), replacement)
    for gate, pattern, replacement in (
        ("\r", r"\r+\n?", "\n"),
        ("\x1b", r"\x1b(?:\[[0-9;?]{0,16}[A-Za-z])?", ""),
        # Some Windows consoles print the escape character as a letter.
        ("e[1me[", r"e\[[0-9;]{1,16}m", ""),
        *((gate, _BARE_COLOUR, "") for gate in ("[0m", "[00m", *(f"{code}m" for code in _COLOURS))),
        ("<br", r"<br ?/?>\n?", "\n"),
        ("\\n  File ", r"\\n(?=  |\\n|[\w.]{1,80}(?:Error|Exception)|Traceback|During|['\"])", "\n"),
        ('File \\"', r'\\"', '"'),
        ("\xa0", "\xa0", " "),
        ("\u3000", "\u3000", " "),
        ("\u200b", "\u200b", ""),
        ("\x00", "\x00", ""),
        ("\n>", r"\n(?>(?:>(?!>> ) ?)+)", "\n"),
        ("│", r"│(?=\n)|(?<=\n)│ ?", ""),
    )
)
_MARKDOWN: tuple[tuple[str, re.Pattern[str], str], ...] = tuple(
    (gate, re.compile(pattern), replacement)
    for gate, pattern, replacement in (
        (", in\n ", r", in\n ([\w<>]{1,80})(?=\n)", r", in \1"),
        ("E   ", r"\nE +assert ", "\nAssertionError: assert "),
        ("\\_\\_", r"\\_\\_", "__"),
        (" in **", r" in \*\*([a-z_]{1,40})\*\*", r" in __\1__"),
        ("**.py", r"\*\*([a-z]{1,10})\*\*\.py", r"__\1__.py"),
        ("_init_.py", r"_(?<=[A-Za-z0-9]_)init_\.py", r"\\__init__.py"),
        ("](https://localhost", r"\[([^\[\]\n]{1,300})\]\(https://localhost[^)\s]{0,200}\)", r"\1"),
        ("](vscode-", r"\[([^\[\]\n]{1,300})\]\(vscode-[^)\s]{0,400}\)", r"\1"),
        ("](file:", r"\[([^\[\]\n]{1,300})\]\(file:[^)\s]{0,400}\)", r"\1"),
    )
)
_ENTITY = re.compile(r"&(?:amp;)?(nbsp|gt|lt|quot|apos|amp|#\d{2,5}|#x[0-9a-fA-F]{2,4});")
_ENTITY_CLUES = ("&nbsp;", "&gt;", "&lt;", "&quot;", "&apos;", "&amp;", "&#")

CLUES = (*(gate for gate, _, _ in (*_SPELLINGS, *_MARKDOWN)), *_ENTITY_CLUES, *prefixes.CLUES)
"""The words that show which repairs a text needs."""

_survey = Survey(CLUES)


def repair(work: Rewritten, clues: Mapping[str, int]) -> None:
    """Make the text what its program printed, as nearly as can be told. `clues` is its survey for `CLUES`."""
    surveyed = work.text
    if not clues.keys().isdisjoint(_ENTITY_CLUES):
        work.sub(_ENTITY, lambda found: html.unescape(f"&{found[1]};"))
        clues = _survey(work.text)
    for gate, pattern, replacement in _SPELLINGS:
        if gate in clues:
            work.sub(pattern, replacement)
            if work.text is not surveyed:
                # One damage hides another.
                surveyed, clues = work.text, _survey(work.text)
    # A terminal counts a logger's prefix towards its width, but not the quotation marks that are added later.
    unwrap(work)
    unprefixed = len(work.text)
    prefixes.strip_prefixes(work, clues)
    if len(work.text) != unprefixed:
        unwrap(work)
        clues = _survey(work.text)
    for gate, pattern, replacement in _MARKDOWN:
        if gate in clues:
            work.sub(pattern, replacement)
