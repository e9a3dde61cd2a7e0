"""Joining the lines that a terminal broke at its right edge."""

import re
from collections import Counter

from faultatlas_miner.parse.rewriting import Rewritten

_FRAME_TAIL = r'", line \d+(?:,? in\b|, column|\s*\n(?! *in \S+\s*\n|\d*, in ))'
_BROKEN_FRAME = re.compile(rf'File "(?![^"\n]{{1,400}}+{_FRAME_TAIL})([^"\n]{{0,400}}+(?:"[^"\n]{{0,24}}+)?)\n')
_BROKEN_PATH = re.compile(r'File "[^"\n]{0,400}+(?:\n[^"\n]{0,400}+){1,3}+"(?=,|\n)')
_BROKEN_TAIL = re.compile(r'"(?=[, line\d]{0,16}\n)\n?,\n? ?\n?l\n?i\n?n\n?e\n? ?\n?\d+(?:\n\d+)?\n?,\n? ?\n?i\n?n\b')
_BACKSLASH = re.compile(r"\\\n(?<=[^\n]{58}\S\\\n)(?=\S)|\\\n(?<=[^\n]{58} \\\n)(?=[a-z])")
_NEW_LINE = r'[ \t]*\n|  |\t|File "|Traceback|[\w.]*(?:Error|Exception):|\d+  |#\d|```|---|\*\*\*'
_MID_WORD = re.compile(r"\n(?<=[a-z_/]\n)[a-z_/]")
_NARROWEST, _WIDEST = 50, 320


def unwrap(work: Rewritten) -> None:
    if "\\\n" in work.text:
        work.sub(_BACKSLASH, "")
    broken = _BROKEN_FRAME.search(work.text)
    if width := _width(work.text, broken):
        # A break at a space may have lost that space, which leaves the line one short.
        pattern = re.compile(rf"\n(?:(?<=\n[^\n]{{{width}}}\n)|(?<=\n[^\n]{{{width - 1}}}\n)())(?!{_NEW_LINE})")
        work.sub(pattern, lambda found: "" if found[1] is None else " ")
    if broken:
        work.sub(_BROKEN_PATH, lambda found: re.sub(r"\n[ \t]*", "", found[0]))
        work.sub(_BROKEN_TAIL, lambda found: found[0].replace("\n", ""))


def _width(text: str, broken: re.Match[str] | None) -> int | None:
    """The terminal's width: a length that several lines share, that their neighbours do not pass, and that cuts words."""
    if broken:
        cuts = [broken.end() - 1]
    elif "Hint" in text or "C++ " in text or "Call Stacks" in text:
        cuts = [found.start() for found in _MID_WORD.finditer(text, 0, 100_000)]
    else:
        return None
    lengths = Counter({cut: cut - text.rfind("\n", 0, cut) - 1 for cut in cuts})
    for cut, width in lengths.most_common(4):
        if _NARROWEST <= width <= _WIDEST:
            before = text[max(0, cut - width - 800) : cut].split("\n")[1:][-2:]
            nearby = [len(line) for line in before + text[cut + 1 : cut + 2000].split("\n")[:3]]
            if max(nearby) <= width and sum(len(line) == width for line in text.split("\n")) >= 2:
                return width
    return None
