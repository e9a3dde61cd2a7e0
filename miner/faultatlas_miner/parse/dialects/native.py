"""Native frames: glog, gdb, the sanitizers, glibc, Android, lldb, PyTorch, macOS, and Paddle's numbered lists."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from faultatlas_miner.parse.symbols import reduce_symbol
from faultatlas_miner.parse.tokens import Call, Opening, Rule, Token, line_before, number

_HEX = r"0x[0-9a-fA-F]{1,16}"
_NEXT = (
    r" (?:frame )?#\d{1,5}:? | @ | \*\*\* |SUMMARY: |Traceback \(|[WF]\d{4} \d\d:|={5}| \S+ (?:fault )?\(core dumped"
)
_REST_OF_FRAME = re.compile(rf"\n|{_NEXT}")
_GDB_WRAP = re.compile(r"\n\s{0,40}(?:at \S+:\d+|from \S+|\(?[\w@]+=[^\n]{0,2000}|\([^\n]{0,2000})(?=\s)")
_VARIABLES = re.compile(r"(?>(?:\n[ \t]++(?:\w+ = |\w[^\n=]{0,200} = |[{}])[^\n]*+)+)")
_SOURCE = re.compile(r"(?:\s|^)([^\s()]{1,400}\.[a-zA-Z+]{1,4}):(\d{1,9})(?::\d+)?(?:[\s`]|$)")
_LIBRARY = re.compile(r"\sfrom (\S+)|\((?:0x\w+ in )?(/[^\s+()]+)(?:\+0x\w+)?\)")
_FRAME_NUMBERS = tuple(f"#{digit}" for digit in range(10))
_LAST_DIGITS = re.compile(r"(?<!\+)0x[0-9a-f]{2,13}([0-9a-f]{3})(?![0-9a-f])")
_LLDB_MODULE = re.compile(r"^[\w.+-]{1,80}`")
_LONGEST_FRAME = 20_000

_NUMBERED = re.compile(rf"(?<![^\s`\]])(\d{{1,3}})(?:[ \t]++(?=[A-Za-z_(]|{_HEX}p)|\n\n?(?=\w++::))")
_BEFORE_THE_NAME = re.compile(rf"(?:{_HEX}p)? ?(?:void|std::string)? ?\n\n?(?=\w++::|_Z)")
_ADDRESS = re.compile(rf"{_HEX}p\s*")
_END_OF_LIST = re.compile(
    r'-{10}|Error Message Summary|Python Call ?[Ss]tacks|C\+\+ (?:Trace|Call)|Traceback \(|File "|```|\*\*\* '
    r"|terminate called"
)
_PRINTED_OUTERMOST_FIRST = re.compile(r"GetCurrentTraceBackString|phi::|pybind::|pir::|SignalHandle")


def _rest(text: str, offset: int) -> int:
    """Where a frame's text ends: at the line's end, or at the next frame of a flattened stack."""
    found = _REST_OF_FRAME.search(text, offset, offset + _LONGEST_FRAME)
    return found.start() if found else min(len(text), offset + _LONGEST_FRAME)


def _name_start(text: str, offset: int) -> int:
    """Wrapping at spaces leaves a frame's address and return type on one line, and puts a long name on the next."""
    wrapped = _BEFORE_THE_NAME.match(text, offset)
    return wrapped.end() if wrapped else offset


def _call(
    start: int, end: int, symbol: str | None, head: str, file: str | None = None, index: str | None = None
) -> Call:
    """`head` is the part of the frame that may hold its address."""
    address = _LAST_DIGITS.search(head[-60:])
    offset = int(address[1], 16) if address and address[0].strip("0x") else None
    return Call(start, end, "cpp", reduce_symbol(symbol), file, None, None, number(index), True, page_offset=offset)


def _read_glog(found: re.Match[str]) -> Sequence[Token]:
    text = found.string
    if line_before(text, found.start(), 8).rstrip().endswith("PC:"):
        return ()
    end = _rest(text, _name_start(text, found.end()))
    return (_call(found.start(), end, text[found.end() : end], found[0]),)


def _read_debugger(found: re.Match[str]) -> Sequence[Token]:
    text = found.string
    if text[found.start() - 1] not in " \t\n`*":
        return ()
    end = _rest(text, found.end())
    for _ in range(12):
        wrapped = _GDB_WRAP.match(text, end)
        if not wrapped:
            break
        end = _rest(text, wrapped.start() + 1)
    body = text[found.end() : end]
    symbol = _LLDB_MODULE.sub("", body, 1)
    call = _call(found.start(), end, None, found[0], None, found["index"])
    if source := _SOURCE.search(body[-500:]):
        call.file, call.line = source[1], int(source[2])
        symbol = symbol.partition(source[1])[0].removesuffix(" at ")
    elif library := _LIBRARY.search(body[-500:]):
        call.file = library[1] or library[2]
    call.function = "<signal handler called>" if symbol.startswith("<signal") else reduce_symbol(symbol)
    # `bt full` prints each frame's variables, and a string among them may quote an error.
    if variables := _VARIABLES.match(text, end):
        call.end = variables.end()
    return (call,)


def _read_android(found: re.Match[str]) -> Sequence[Token]:
    end = _rest(found.string, found.end())
    symbol = re.search(r"\((?!offset |BuildId|deleted)(.*)", found.string[found.end() : end])
    return (_call(found.start(), end, symbol and symbol[1].rstrip(") "), "", found["library"], found["index"]),)


def _read_library_frame(found: re.Match[str]) -> Sequence[Token]:
    return (_call(*found.span(), found["symbol"], found[0], found["library"], found.groupdict().get("index")),)


def _read_bare_list(found: re.Match[str]) -> Sequence[Token]:
    calls = [
        _call(found.start(1) + line.start(), found.start(1) + line.end(), line[0], "")
        for line in re.finditer(r"\S[^\n]*", found[1])
    ]
    return (Opening(found.start(), found.start(1), "native", True, inside=True, after_message=True), *calls)


def read_numbered(text: str, offset: int, strays: int = 60) -> list[Call]:
    """A list of `3   symbol` frames. Only the counting tells where each begins, once the lines are flattened.

    Up to `strays` numbers in a row may be out of turn: they are inside a symbol, or another rank printed them.
    """
    heads: list[re.Match[str]] = []
    since, skipped, previous = offset, 0, -1
    while skipped <= strays and (head := _NUMBERED.search(text, offset, since + (_LONGEST_FRAME if heads else 300))):
        gap = text[offset : head.start()]
        lines = gap.count("\n")
        if _END_OF_LIST.search(gap) or (lines > 8 and gap.count("::") < lines / 3):
            break
        offset, index = head.end(), int(head[1])
        after_a_cut = index > previous and gap.rstrip(" \t")[-1:] in "\n" and "::" in text[offset : offset + 60]
        if index == previous + 1 or after_a_cut:
            heads.append(head)
            since, skipped, previous = offset, 0, index
        else:
            skipped += 1
    calls = []
    for head, following in zip_longest(heads, heads[1:]):
        limit = following.start() if following else min(len(text), head.end() + _LONGEST_FRAME)
        line_end = text.find("\n", _name_start(text, head.end()), limit)
        body = text[head.end() : limit if line_end < 0 else line_end]
        if not following and (ending := _END_OF_LIST.search(body)):
            body = body[: ending.start()]
        calls.append(_call(head.start(), head.end() + len(body), _ADDRESS.sub("", body, 1), body[:20], None, head[1]))
    return calls


def _read_headless_list(found: re.Match[str]) -> Sequence[Token]:
    text, start = found.string, found.start()
    head = re.search(r"(?<![^\s`\]])\d{1,3} +(?:0x\w+p )?(?:void |std::string )?$", line_before(text, start, 48))
    if not head:
        return ()
    start -= len(head[0])
    # One numbered line is a stack only if the next number, or the summary, follows.
    following = text[start : start + 1000]
    if (
        f"{int(head[0].split()[0]) + 1} " not in following
        and "Error Message" not in following
        and "Call Stacks" not in following
    ):
        return ()
    calls = read_numbered(text, start, strays=8)
    printed = text[start : calls[-1].end] if calls else ""
    for call in calls:
        call.innermost_first = not _PRINTED_OUTERMOST_FIRST.search(printed[:20_000] + printed[-400:])
    return calls


RULES = (
    Rule(
        ("@ ", "@\n"), rf"@\s{{1,20}}(?:{_HEX}|\(nil\))(?: ++|(?=\n))(?:(?:\d+|\(unknown\))  +(?=[^\s@]))?", _read_glog
    ),
    Rule(
        _FRAME_NUMBERS,
        r"#(?P<index>\d{2,3}) +pc [0-9a-f]{8,16} +(?P<library>\S{1,400})",
        _read_android,
    ),
    Rule(
        _FRAME_NUMBERS,
        rf"#(?P<index>\d{{1,5}})(?: {{1,4}}{_HEX}(?: in\b)? *|: {_HEX} |(?<=frame #\d): |(?<=frame #\d\d): "
        r"| {1,4}(?=<signal|[\w:~<>?]{1,200}+(?:<[^\n]{0,400}>)? \((?:\)|[\w@]+=|\n)|[\w:]+::[^\n]{1,900} "
        r"(?:from|at) ))",
        _read_debugger,
    ),
    Rule(
        ("[0x",),
        rf"[ \t]*+(?:\[bt\] \(\d+\) |\[\S+\] \[ ?\d+\] )?(?P<library>[^\s()\[]{{1,400}}+)"
        rf"(?:\((?P<symbol>[^\n]{{0,2000}}?)\) ?)?\[{_HEX}\]",
        _read_library_frame,
        begins="line",
    ),
    Rule(
        ("[0x",),
        rf"(?<=[(\s])(?P<library>[./][^\s()\[]{{1,400}}+)(?:\((?P<symbol>[^\s()]{{0,2000}}+)\))?\[{_HEX}\]",
        _read_library_frame,
        begins="word",
    ),
    Rule(
        ("0x0000",),
        r" *(?P<index>\d{1,3}) +(?P<library>[\w.+-]{1,80})\s+0x[0-9a-f]{16} (?P<symbol>[^\n]{1,4000})",
        _read_library_frame,
        begins="line",
    ),
    Rule(
        ("*** Begin stack trace ***",),
        r"\*\*\* Begin stack trace \*\*\*\n((?>(?:(?!\*\*\*)[^\n]{0,4000}+\n){1,200}))(?=\*\*\* End stack)",
        _read_bare_list,
    ),
    Rule(
        ("paddle::", "phi::", "common::", "pir::", "egr::"),
        r"\w+::",
        _read_headless_list,
    ),
)
