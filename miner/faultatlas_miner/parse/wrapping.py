"""Joining the lines that a terminal broke at its right edge."""

import re
from functools import partial
from itertools import islice, pairwise

from faultatlas_miner.parse.rewriting import Rewritten

_FRAME_TAIL = r'", line \d+(?:,? in\b|, column|\s*\n(?! *in \S+\s*\n|\d*, in ))'
_BROKEN_FRAME = re.compile(rf'File "(?![^"\n]{{1,400}}+{_FRAME_TAIL})([^"\n]{{0,400}}+(?:"[^"\n]{{0,24}}+)?)\n')
_BROKEN_PATH = re.compile(r'File "[^"\n]{0,400}+(?>(?:\n[^"\n]{0,400}+){1,3})"(?=,|\n)')
_BROKEN_TAIL = re.compile(r'"(?=[, line\d]{0,16}\n)\n?,\n? ?\n?l\n?i\n?n\n?e\n? ?\n?\d+(?:\n\d+)?\n?,\n? ?\n?i\n?n\b')
_BACKSLASH = re.compile(r"\\\n(?<=[^\n]{58}\S\\\n)(?=\S)|\\\n(?<=[^\n]{58} \\\n)(?=[a-z])")
_NEW_LINE = r'[ \t]*\n|  |\t|File "|Traceback|[\w.]*(?:Error|Exception):|\d+  |#\d|```|---|\*\*\*'
_NARROWEST, _WIDEST = 50, 320
_MID_TOKEN = re.compile(rf"\n(?=[a-z_/:.,>)]| \w+\n|\d+[ ,)])(?<=[^\n]{{{_NARROWEST - 1}}}[\w/:.<-]\n)")
_DOUBLE_BREAK = re.compile(r"\n\n")
_DOUBLE_SPACED_CUT = re.compile(
    rf"\n\n(?=[a-z_/:.,>)\"\d]| \w)(?<=[^\n]{{{_NARROWEST}}}\n\n)"
    rf"[^\n]{{1,{_WIDEST}}}+\n(?:\n[^\n]{{0,{_WIDEST}}}+\n){{2}}"
)
_WHOLE_FRAME = re.compile(r'", line \d+,? in(?: \S+)?$')
_LONE_WORD = re.compile(r"\n ?(?!pass\n|raise\n)[\w<>]+\n")
_USUAL_WIDTHS = (80, 120)
_MOST_CUTS = 8
_NEIGHBOURS = 6


def unwrap(work: Rewritten) -> None:
    if "\\\n" in work.text:
        work.sub(_BACKSLASH, "")
    if _is_double_spaced_and_wrapped(work.text):
        work.sub(_DOUBLE_BREAK, "\n")
    broken = _BROKEN_FRAME.search(work.text)
    if width := _width(work.text, broken):
        # A break at a space may have lost that space, which leaves the line one short.
        cuts = re.compile(rf"\n(?:(?<=\n[^\n]{{{width}}}\n)|(?<=\n[^\n]{{{width - 1}}}\n)())(?!{_NEW_LINE})")
        work.sub(cuts, partial(_joint, width))
    if broken:
        work.sub(_BROKEN_PATH, lambda found: re.sub(r"\n[ \t]*", "", found[0]))
        work.sub(_BROKEN_TAIL, lambda found: found[0].replace("\n", ""))


def _joint(width: int, cut: re.Match[str]) -> str:
    if _ends_there(cut.string, cut.start(), width):
        return "\n"
    lost_a_space = cut[1] is not None
    return " " if lost_a_space else ""


def _is_double_spaced_and_wrapped(text: str) -> bool:
    """Double spacing is left alone otherwise, since it cannot be told from paragraphs."""
    if not _DOUBLE_SPACED_CUT.search(text):
        return False
    single = text.replace("\n\n", "\n")
    broken = _BROKEN_FRAME.search(single)
    return bool(broken or _width(single, None))


def _ends_there(text: str, cut: int, width: int) -> bool:
    """Whether a line only happens to be this long: it is a whole frame, or the next starts with the same prefix."""
    line = text[max(0, cut - width) : cut].lstrip("\n")
    if _WHOLE_FRAME.search(line) and not _LONE_WORD.match(text, cut):
        return True
    return re.sub(r"\d", "0", line[:6]) == re.sub(r"\d", "0", text[cut + 1 : cut + 7])


def _width(text: str, broken: re.Match[str] | None) -> int | None:
    """The terminal's width: a length that cuts a token, that other lines have, and that no neighbour passes."""
    cuts = [broken.end() - 1] if broken else []
    cuts += [found.start() for found in islice(_MID_TOKEN.finditer(text), _MOST_CUTS)]
    for cut in cuts:
        width = cut - text.rfind("\n", max(0, cut - _WIDEST - 1), cut) - 1
        if not _NARROWEST <= width <= _WIDEST or text.find("\n", cut + 1, cut + width + 2) < 0:
            continue
        before = text[max(0, cut - (width + 2) * (_NEIGHBOURS + 1)) : cut].split("\n")[-_NEIGHBOURS - 1 :]
        nearby = before + text[cut + 1 : cut + (width + 2) * _NEIGHBOURS].split("\n")[:_NEIGHBOURS]
        if max(map(len, nearby)) > width or _ends_there(text, cut, width):
            continue
        ragged = (width - 16 < len(line) < width - 1 and after[:1].islower() for line, after in pairwise(nearby))
        if sum(ragged) > 1:
            # It is wrapped at spaces, which every pattern allows for. Joining its lines would glue words together.
            continue
        alike = {re.sub(r"\d", "", line) for line in nearby if len(line) == width}
        if len(alike) > 1 or width in _USUAL_WIDTHS:
            return width
    return None
