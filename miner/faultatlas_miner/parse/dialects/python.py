"""Tracebacks as CPython, faulthandler, pytest, rich and AutoGraph print them."""

import keyword
import re
from collections.abc import Sequence

from faultatlas_miner.parse.tokens import Alarm, Call, Chain, Opening, Rule, Token

_NOT_CODE = (
    r"""(?:File ["“'/~]|T?raceback \(|[\w.]{0,120}(?:Error|Exception|Interrupt|NotMet)\b[:：\s]|```|'''|\.\.\."""
    r"|\[Previous|C\+\+|-{4}|During handling|Caused by|Node:|Error Message|PaddlePaddle Call)"
)
_AFTER_PATH = (
    r"""["”'][,，]\s{0,20}line\s{0,3}(\d{1,9})(?:, column \d+)?"""
    r"(?:([,，]?)\s{0,12}(in)\b(?: (<[^<>\n]{1,40}>|[\w.<>]{1,200}+)(?![^\s`*│,'\"]| =))?)?"
    r"(?: \(\*? user code \*?\))?"
    # The source line, which is never mistaken for an error if it is taken here.
    rf"(?:[ \t*]*+\n\s{{0,200}}+(?!{_NOT_CODE})([^\n]{{1,300}}+)(?=\n)(?:\n\s{{0,300}}+[~^]++[ \t]*+(?=\n))?)?"
)
_INLINE_CODE = re.compile(rf" +(?!{_NOT_CODE})([^\n]{{1,300}}?)(?: [~^]+)?(?= +{_NOT_CODE}|\n)")
_MARKED_CODE = re.compile(r"(?:\n(?!\s*File )[^\n]{0,300}){0,4}?\n[ \t]*([^\n]{1,300})\n[ \t]*~+ <--- HERE")
_ODD_EXCEPTION = re.compile(
    r"\s{1,8}?(?<=\n)((?>(?:\w+\.)*)[A-Z]\w*[a-z]\w*|(?>(?:\w+\.)+)[a-z]+(?=:))(?::(?= )|(?=[ \t`]*\n))"
)
_STARLARK_ERROR = re.compile(r"\n\n?(?:Error(?: in \w+)?: )?(?=[^\s`])")
_DEFINITION = re.compile(r"\n\s*def (\w+)\(")


def _read_frame(found: re.Match[str]) -> Sequence[Token]:
    text = found.string
    path, line, comma, named, function, code = found.groups()
    end = found.end()
    if named and (function is None or function in keyword.kwlist):
        # Markdown takes `<module>` for a tag, and drops it.
        function = "<module>"
    innermost_first = bool(named and not comma)
    if code is None:
        inline = _INLINE_CODE.match(text, end)
        code = inline[1] if inline else None
    elif innermost_first or 'File "' in code or _is_unindented_error(found):
        code, end = None, found.start(6)
    elif marked := _marked_line(found):
        code, end = marked[1], marked.end()
    call = Call(
        found.start(), end, "python", function, path or None, int(line), code and code.strip(), None, innermost_first
    )
    if text.startswith(('\n  File "', '\n    File "'), end) or innermost_first:
        return (call,)
    return (call, *_closing(text, call))


def _marked_line(found: re.Match[str]) -> re.Match[str] | None:
    """dy2static prints five lines of source, and marks the one that failed."""
    text, end = found.string, found.end()
    if text.startswith('\n  File "', end) or "<--- HERE" not in text[end : end + 900]:
        return None
    return _MARKED_CODE.match(text, text.rfind("\n", 0, found.start(6)))


def _is_unindented_error(found: re.Match[str]) -> bool:
    text, start = found.string, found.start(6)
    return text[start - 1] == "\n" and (text[found.start() - 1] == " " or bool(_ODD_EXCEPTION.match(text, start - 1)))


def _closing(text: str, call: Call) -> Sequence[Token]:
    """An error that only its place under the last frame gives away, such as `queue.Empty`."""
    offset = call.end - (text[call.end - 1] == "\n")
    if (call.file or "").endswith((".bzl", "BUILD", "WORKSPACE")):
        found = _STARLARK_ERROR.match(text, offset)
        return (Alarm(found.end(), found.end(), "build"),) if found else ()
    found = _ODD_EXCEPTION.match(text, offset)
    if not found or found[1].endswith(("Error", "Exception", "Warning")):
        return ()
    name = found[1].rpartition(".")[2]
    if "." not in found[1] and not re.search("[a-z][A-Z]", name):
        return ()
    return (Alarm(found.start(1), found.end(), "exception", name, None if found[0].endswith(":") else ""),)


def _read_pytest_frame(found: re.Match[str]) -> Sequence[Token]:
    function = found["function"]
    if function is None:
        # The long style prints the function's source above its location.
        above = found.string[max(0, found.start() - 4000) : found.start()].rpartition("_ _ _")[2]
        function = next(iter(_DEFINITION.findall(above)), None)
    call = Call(found.start(), found.end(), "python", function, found["path"], int(found["line"]), found["code"])
    call.after_message, call.needs_heading = found["raised"] is not None, False
    return (call,)


def _read_bare_frame(found: re.Match[str]) -> Sequence[Token]:
    return (Call(*found.span(), "python", found["function"], found["path"], int(found["line"]), found["code"]),)


_LOCATION = r"(?P<path>\S{1,400}\.py|<[\w-]{1,60}>):(?P<line>\d{1,9})"
_CODE_BELOW = rf"(?:\n[ \t]++(?!{_NOT_CODE}|\S+\.py:\d)(?P<code>[^\n]{{1,300}}+))?"

RULES = (
    Rule(
        ("Traceback (most", "raceback (most", "Traceback(most", "Traceback（most"),
        r"T?raceback ?[(（]most\s+recent\s+call\s+last[)）][:：]?",
        lambda found: (Opening(*found.span(), "raised"),),
    ),
    Rule(
        ("Current thread 0x", "(most recent call first)"),
        r"(Current thread \w+ )?\(most recent call first\):(?=\s+File )",
        lambda found: (
            Opening(
                *found.span(), "raised", innermost_first=True, inside=True, after_message=True, deepest=bool(found[1])
            ),
        ),
    ),
    Rule(
        ("During handling of", "The above exception was"),
        r"During handling of\s+the\s+above\s+exception[^:\n]{0,40}:?"
        r"|The above exception was\s+the\s+direct[^:\n]{0,50}:?",
        lambda found: (Chain(*found.span()),),
    ),
    # Markdown takes `<stdin>` for a tag too, so the path may be empty.
    Rule(
        ('File "', "File “", "File '", "File\n", "File \n"),
        rf"""File\s{{1,20}}(?:"|“(?=[^“”\n]*+”)|'(?=[^'\n]*+',))([^"”\n]{{0,500}}?){_AFTER_PATH}""",
        _read_frame,
    ),
    Rule(('.py", line ',), rf"(\S{{1,400}}\.py){_AFTER_PATH}", _read_frame, begins="path"),
    Rule(
        (".py:",),
        rf"{_LOCATION}:(?: in (?P<function>[\w<>]+)| (?P<raised>[A-Z]\w*(?:Error|Exception|NotMet|Interrupt)"
        r"|Failed)(?![\w:])"
        rf"|(?=\s+_ _ _)){_CODE_BELOW}",
        _read_pytest_frame,
        begins="path",
    ),
    Rule(
        (".py:", "<ipython-input-"),
        rf"{_LOCATION} (?:in (?=\S+ +│)|(?=\S+(?:  ?\*|\n\n?    )))(?P<function>[\w<>]+)(?:  ?\*+)?{_CODE_BELOW}",
        _read_bare_frame,
        begins="path",
    ),
)
