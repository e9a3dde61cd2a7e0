"""Taking one process's lines out of a log that loggers, launchers or other ranks have written into."""

import re
from collections.abc import Mapping
from itertools import groupby, islice

from faultatlas_miner.parse.rewriting import Rewritten
from faultatlas_miner.parse.tokens import line_before, shared_start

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
    rf"\n(?=[ \t]*+(?:[>│|\[\d]|[A-Z][/ ]|[A-Z][a-z][a-z] [A-Z]))(?>(?:[ \t]*+(?:{'|'.join(_PREFIXES)}) ?)+)"
)
_INLINE_RANK = re.compile(rf" (?<=\S )(?={_MPI}|{_RANK})")
_RANKED_LINE = re.compile(r"^[^\n]{0,60}?\[(\d{1,6},\d{1,5}(?=\]<std|\]:)|(?:rank|default)\d{1,5})\].*\n", re.M)
_ONCE_PER_ERROR = (
    "Traceback (most recent call last):",
    "[Hint: ",
    "Error Message Summary",
    "*** Aborted at",
    "*** Check failure",
)
_LINE_STARTS = (
    *_ONCE_PER_ERROR,
    *('File "', "File /", "Cell In", "[operator <", "C++ Traceback", "[TimeInfo", "[SignalInfo", "#0  ", "#1  "),
)
_NUMBERS = re.compile(r"0x[0-9a-f]+|\d+")
_PREFIX_WORD = re.compile(r"[|\]>:│]$|\d\d:\d\d|\d\)$")
_LONGEST_PREFIX = 120
_RANK_CLUES = ("]<std", "[rank", ",0]:", ",1]:", "[default")

CLUES = (*_RANK_CLUES, *_LINE_STARTS)


def strip_prefixes(work: Rewritten, clues: Mapping[str, int]) -> None:
    """`clues` is the text's survey for `CLUES`."""
    if not clues.keys().isdisjoint(_RANK_CLUES):
        work.sub(_INLINE_RANK, "\n")
        _gather_ranks(work)
    work.sub(_PREFIX, "\n")
    line_starts = [words for words in _LINE_STARTS if words in clues]
    _strip_unknown_prefix(work, line_starts)
    _undo_lockstep(work, line_starts)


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
