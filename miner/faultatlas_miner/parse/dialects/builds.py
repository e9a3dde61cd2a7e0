"""Errors of compilers, linkers, build tools, installers and the dynamic loader."""

import re
from collections.abc import Sequence

from faultatlas_miner.parse.tokens import Alarm, Rule, Token, line_before, number

_COMPILED_AT = re.compile(
    r"(?<![^\s:：(])(?P<path>[^\s:：(]{1,300}(?:\.[\w+]{1,5}|/\w+(?=:\d+:\d)))(?::(?P<line>\d{1,7})(?::\d+)?"
    r"|\((?P<row>\d{1,7})(?:,\d+)?\) ?)[:：] ?$"
)
_TOOL = re.compile(
    r"(?:^|[\s/`])(?:[\w+-]*(?:gcc|g\+\+|clang|clang\+\+|c\+\+|cc1plus|ld|collect2|nvcc|ninja|cc)(?:-[\d.]+"
    r"|\.exe|\.lld|\.gold)?|LINK|\S+\.(?:obj|lib|exe|dll|lo)(?:\(\S+\))?) ?: $"
)
_PIP = (
    "Could not find a version that",
    "No matching distribution found",
    "Could not install packages due",
    "Failed building wheel",
)
_REST = r"(?P<message>[^\n]{1,600})"


def _read_compiler(found: re.Match[str]) -> Sequence[Token]:
    before = line_before(found.string, found.start(), 320)
    placed = before.rstrip(" :：")[-1:] in "0123456789)"
    if placed and (where := _COMPILED_AT.search(before, before.rstrip().rfind(" ") + 1)):
        start, line = found.start() - len(where[0]), number(where["line"] or where["row"])
        return (Alarm(start, found.end(), "build", None, found["message"], where["path"], line),)
    if (before.endswith(": ") and _TOOL.search(before[-60:])) or (not before.strip() and found[0].startswith("fatal")):
        return _read_build(found)
    return () if before.strip() else (Alarm(found.start(), found.start("message"), "log"),)


def _read_build(found: re.Match[str]) -> Sequence[Token]:
    return (Alarm(*found.span(), "build", None, " ".join(found["message"].split())),)


def _read_bazel(found: re.Match[str]) -> Sequence[Token]:
    if found["message"].startswith(_PIP):
        return ()
    if found["where"] or re.match(
        r"(?:no such|error loading|Skipping '|Analysis of|An error occurred during|Config value)",
        found["message"],
        re.I,
    ):
        # The compiler's error, or a build file's traceback, may follow on the same line.
        inner = re.search(r"Traceback \(most|\S+:\d+:\d+: (?:fatal )?error:", found["message"])
        message = found["message"][: inner.start()] if inner else found["message"]
        return (Alarm(found.start(), found.start("message") + len(message), "build", None, message),)
    before = line_before(found.string, found.start())
    return () if before.strip(" \t`") else (Alarm(found.start(), found.start("message"), "log"),)


RULES = (
    Rule(
        ("fatal error", "error: ", "error C", "error LNK", "error : ", "错误：", "错误: ", "致命错误"),
        rf"(?:fatal |致命)?(?:error ?: |error (?=(?:C|LNK)\d{{4}}: )|错误[:：] ?){_REST}",
        _read_compiler,
    ),
    # A row of Visual Studio's error list.
    Rule(
        ("错误\tLNK", "错误\tC", "Error\tLNK", "Error\tC"),
        r"\w+\t(?P<message>(?:C|LNK)\d{4}\t[^\t\n]{1,600})",
        _read_build,
    ),
    Rule(("undefined reference to",), r"(?P<message>undefined reference to [`'‘\w][^\n]{1,600})", _read_build),
    Rule(("未定义的引用",), r"[^\n]{0,300}?(?P<message>对‘[^\n]{1,300}’未定义的引用)", _read_build, begins="line"),
    Rule(
        ("Undefined symbols for",),
        r"(?P<message>Undefined symbols for architecture \w+:(?:\s+\"[^\n]{1,300}\")?)",
        _read_build,
    ),
    Rule(("ld: cannot find", "ld: library not found"), rf"ld: {_REST}", _read_build),
    Rule(
        ("CMake Error",),
        r"CMake Error(?: at \S+ \(\w+\)| in \S+)?:\s+(?P<message>[^\n]{1,300}(?:\n  [^\n]{1,200})?)",
        _read_build,
    ),
    Rule(("nvcc fatal",), rf"nvcc fatal +: {_REST}", _read_build),
    Rule(
        (": *** ",),
        r": \*\*\* (?P<message>(?:No rule to make|\[[^\n]{1,400}\] (?:Error|错误))[^\n]{1,300})",
        _read_build,
    ),
    Rule(
        _PIP,
        r"(?P<message>(?:Could not find a version that satisfies the requirement|No matching distribution found for"
        r"|Could not install packages due to|Failed building wheel for) [^\n]{1,2000}?"
        r"(?:\s+(?:ERROR: )?No matching distribution found for [\w.=<>+-]{1,100}|(?=\n(?!\s*"
        r"(?:ERROR: )?No matching)|[，。`])))",
        _read_build,
    ),
    Rule(
        (".whl is not a supported",),
        r"(?P<message>\S+\.whl is not a supported wheel on this platform)",
        _read_build,
        begins="path",
    ),
    Rule(
        ("error while loading shared libraries", "symbol lookup error"),
        r"(?P<message>(?:error while loading shared libraries|symbol lookup error): [^\n]{1,600})",
        _read_build,
    ),
    Rule(("ERROR: ",), rf"ERROR: (?P<where>\S{{1,400}}:\d+:\d+: )?{_REST}", _read_bazel),
)
