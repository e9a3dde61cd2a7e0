"""Undoing what happens to a log on its way into an issue.

Flattening, gluing and double spacing need no repair: the lexer finds a token anywhere in a line, across any space.
"""

import html
import re
from collections.abc import Mapping
from itertools import groupby, islice

from faultatlas_miner.parse.rewriting import Rewritten
from faultatlas_miner.parse.survey import Survey
from faultatlas_miner.parse.tokens import line_before, shared_start
from faultatlas_miner.parse.wrapping import unwrap

_CLOCK = r"\d\d:\d\d:\d\d(?:[.,]\d{1,9})?"
_DATE = r"(?:\d{4}[-/])?\d\d[-/]\d\d"
_LEVEL = r"(?:ERROR|INFO|WARNING|WARN|DEBUG|CRITICAL)"
_MPI = rf"(?:[A-Z][a-z]{{2}} [A-Z][a-z]{{2}} +\d\d? {_CLOCK} \d{{4}})?\[\d{{1,6}},\d{{1,5}}\](?:<std(?:err|out)>)?:"
_RANK = r"\[(?:rank|default)\d{1,5}\]:"
_STAMP = rf"\[{_DATE}[ T]{_CLOCK}Z?\](?: \[ *{_LEVEL} *\](?: -)?)?|\d{{4}}-\d\d-\d\dT{_CLOCK}Z"
_PREFIXES = (
    r">(?!>> )|│|\|(?= )",
    _MPI,
    _RANK,
    _STAMP,
    # logcat, with and without the time and the process
    rf"(?:{_DATE} {_CLOCK}:? +)?(?:\d+ +\d+ [VDIWEFA] [^:\n]{{1,40}}:|"
    r"(?:\d+-\d+/\S+ )?[VDIWEFA]/[\w.-]{1,40}[ (\d)]{0,16}:)",
    rf"{_DATE} {_CLOCK} +\d+-\d+ +\S+ +\S+ +[VDIWEFA] ",
    rf"{_DATE} {_CLOCK}(?= )",
    rf"\[{_CLOCK}\](?:[Wi ]?:)?|\[Step \d+/\d+\]",
    r"\d{1,4}:(?= |\n)",  # ctest
    r"E(?=   (?! *assert ))",  # pytest
)
# The lookahead turns most lines away before any alternative is tried.
_PREFIX = re.compile(
    rf"\n(?=[ \t]*+(?:[>│|\[\d]|[A-Z][/ ]|[A-Z][a-z][a-z] [A-Z]))(?:[ \t]*+(?:{'|'.join(_PREFIXES)}) ?)++"
)
_INLINE_RANK = re.compile(rf" (?<=\S )(?={_MPI}|{_RANK})")
_RANKED_LINE = re.compile(r"^[^\n]{0,60}?\[(\d{1,6},\d{1,5}(?=\]<std|\]:)|(?:rank|default)\d{1,5})\].*\n", re.M)
_LINE_STARTS = (
    *('File "', "Traceback (most recent call last):", "[Hint: ", "[operator <", "Error Message Summary"),
    *(
        "C++ Traceback",
        "[TimeInfo",
        "[SignalInfo",
        "*** Check failure",
        "*** Aborted at",
        "#0  ",
        "#1  ",
        "Cell In",
        "File /",
    ),
)
_ONCE_PER_ERROR = (
    "Traceback (most recent call last):",
    "[Hint: ",
    "Error Message Summary",
    "*** Aborted at",
    "*** Check failure",
)
_NUMBERS = re.compile(r"0x[0-9a-f]+|\d+")
_PREFIX_WORD = re.compile(r"[|\]>:│]$|\d\d:\d\d|\d\)$")
_LONGEST_PREFIX = 120

_BARE_COLOUR = r"(?:\\x1b|\\033|\\u001b|\\e|\^\[|#033|[␛\ufffd←?])?\[[0-9;]{1,16}m"
_COLOURS = [f"{mark}{code}" for mark in "[;" for code in (*range(30, 40), *range(90, 98))]
_RANK_CLUES = ("]<std", "[rank", ",0]:", ",1]:", "[default")

_SPELLINGS: tuple[tuple[str, re.Pattern[str], str], ...] = tuple(
    (gate, re.compile(pattern), replacement)
    for gate, pattern, replacement in (
        ("\r", r"\r+\n?", "\n"),
        ("\x1b", r"\x1b(?:\[[0-9;?]{0,16}[A-Za-z])?", ""),
        *((gate, _BARE_COLOUR, "") for gate in ("[0m", "[00m", *(f"{code}m" for code in _COLOURS))),
        ("<br", r"<br ?/?>\n?", "\n"),
        ("\\n  File ", r"\\n(?=  |\\n|[\w.]{1,80}(?:Error|Exception)|Traceback|During|['\"])", "\n"),
        ('File \\"', r'\\"', '"'),
        ("\xa0", "\xa0", " "),
        ("\u3000", "\u3000", " "),
        ("\u200b", "\u200b", ""),
        ("\x00", "\x00", ""),
        ("\n>", r"\n(?:>(?!>> ) ?)++", "\n"),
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

CLUES = (*(gate for gate, _, _ in (*_SPELLINGS, *_MARKDOWN)), *_ENTITY_CLUES, *_RANK_CLUES, *_LINE_STARTS)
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
    if not clues.keys().isdisjoint(_RANK_CLUES):
        work.sub(_INLINE_RANK, "\n")
        _gather_ranks(work)
    work.sub(_PREFIX, "\n")
    line_starts = [words for words in _LINE_STARTS if words in clues]
    _strip_unknown_prefix(work, line_starts)
    _undo_lockstep(work, line_starts)
    if len(work.text) != unprefixed:
        unwrap(work)
        clues = _survey(work.text)
    for gate, pattern, replacement in _MARKDOWN:
        if gate in clues:
            work.sub(pattern, replacement)


def _gather_ranks(work: Rewritten) -> None:
    """Within each run of ranked lines, put every rank's lines together."""
    pieces: list[tuple[int, int]] = []
    ranks: dict[str, list[tuple[int, int]]] = {}
    done = 0
    for line in _RANKED_LINE.finditer(work.text):
        if not done or work.text[done : line.start()].strip():
            pieces += [span for spans in ranks.values() for span in spans]
            pieces.append((done, line.start()))
            ranks = {}
        ranks.setdefault(line[1], []).append(line.span())
        done = line.end()
    pieces += [span for spans in ranks.values() for span in spans]
    work.rearrange([*pieces, (done, len(work.text))])


def _undo_lockstep(work: Rewritten, line_starts: list[str]) -> None:
    """Ranks without a prefix that print in step give each line once per rank, with their own numbers in it."""
    text = work.text
    once = [at for words in line_starts if words in _ONCE_PER_ERROR and (at := text.find(words)) >= 0]
    if not once:
        return
    ranks = min(_run_length(text, text.rfind("\n", 0, at) + 1) for at in once)
    if ranks > 1:
        lines = re.finditer(r"[^\n]*\n", text)
        runs = groupby(lines, lambda line: _NUMBERS.sub("", line[0]))
        work.rearrange([line.span() for _, run in runs for line in list(run)[::ranks]])


def _run_length(text: str, start: int) -> int:
    """How often the line at `start` stands in a row."""
    following = text.find("\n", start) + 1
    if text[start : start + 8] != text[following : following + 8]:
        return 1
    _, run = next(groupby(_NUMBERS.sub("", text[start : start + 8000]).split("\n")))
    return len(list(run))


def _strip_unknown_prefix(work: Rewritten, line_starts: list[str]) -> None:
    """What keeps standing before words that begin a line is a prefix. In a flattened log it marks the lost breaks."""
    heads = [re.sub(r"\d+", "0", head).split()[::-1] for head in _line_heads(work.text, line_starts)]
    if not heads:
        return
    # The first line of a paste often has prose before it, or has lost its prefix.
    words = shared_start(heads[1:] if len(heads) > 2 else heads)[::-1]
    if not words or (not _PREFIX_WORD.search(words[-1].replace("0", "00")) and words[-1] != "-"):
        return
    if re.fullmatch(r"[\w.]*(?i:error|exception):", words[-1]):
        return
    shape = " ++".join(re.escape(word).replace("0", r"\d{1,20}+") for word in words)
    pattern = re.compile(
        rf"\s{shape}(?: (?!{shape}))?" if len(words[-1]) > 1 or len(words) > 1 else rf"\s{shape}(?= )(?! error\])"
    )
    if len(list(islice(pattern.finditer(work.text), 3))) == 3:
        work.sub(pattern, "\n")


def _line_heads(text: str, line_starts: list[str]) -> list[str]:
    heads = []
    for words in line_starts:
        offset = text.find(words)
        for _ in range(4):
            if offset < 0:
                break
            head = line_before(text, offset, _LONGEST_PREFIX)
            if head.strip() and not head.endswith(("C++ ", "Compile ", "Original ", "[TimeInfo: ", "frame ")):
                heads.append((offset, head))
            offset = text.find(words, offset + 1)
    return [head for _, head in sorted(heads)]
