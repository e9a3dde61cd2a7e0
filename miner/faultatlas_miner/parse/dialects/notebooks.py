"""Tracebacks as IPython prints them: Jupyter, AI Studio and Colab."""

import re
from collections.abc import Sequence

from faultatlas_miner.parse.tokens import Call, Rule, Token, number

_ARGUMENTS = r"\((?:[^\n]{0,200}+(?<=,)\n\n?(?=[\w*])){0,2}[^\n]{0,900}?\)(?=\s)"
_FUNCTION = rf"(?P<function><[^<>\n]{{1,40}}>|[\w.<>]{{1,200}}+)?(?: ?{_ARGUMENTS})?"
_ARROW = r"-{1,6}> {0,3}(?P<marked>\d{1,7})(?= |\n)(?: +(?P<code>[^\n]{1,300}+)(?=\n))?"
# Numbered source rows surround the one with the arrow. Taking them here keeps what they say from being read as errors.
_ROWS_ABOVE = r"\s++(?:\d{1,7}\s(?:(?!\.py in |> in |File [/~]).|\n(?=\s{0,20}+[-\d(>])){0,2500}?)??"
_ROWS_BELOW = re.compile(r"(?>(?:\n\s{0,12}+(?:\d{1,7}(?: [^\n]{0,300}+)?|\(\.\.\.\)[^\n]{0,40}+)(?=\n)){1,60})")
_FLATTENED_REST = re.compile(r" \d{1,7} |\S+\.py in |<ipython|File [/~]|[\w.]+(?:Error|NotMet): ")


def _read(found: re.Match[str]) -> Sequence[Token]:
    parts = found.groupdict()
    code, end = parts["code"], found.end()
    if code and (rest := _FLATTENED_REST.search(code)):
        code, end = code[: rest.start()], found.start("code")
    elif rows := _ROWS_BELOW.match(found.string, end):
        end = rows.end()
    function = parts.get("function") or ("<module>" if parts.get("path") else None)
    if function and function.startswith("<cell line"):
        function = "<module>"
    line = number(parts.get("line") or parts["marked"])
    return (Call(found.start(), end, "python", function, parts.get("path"), line, code and code.strip()),)


def _read_lone_arrow(found: re.Match[str]) -> Sequence[Token]:
    """Markdown drops `<ipython-input-…>` as a tag, which leaves a frame with nothing but its arrow."""
    above = found.string[max(0, found.start() - 600) : found.start()]
    in_a_traceback = re.search(
        r"(?:\n|last\)) ?in\b|call last\)\s*$", above
    ) or f" {int(found['marked']) - 1} " in above.replace("\n", " ")
    return _read(found) if in_a_traceback else ()


RULES = (
    Rule(
        (".py in", ".pyc in", ".pyx in", ".pxi in", ".ipynb in", "> in"),
        rf"(?P<path>\S{{1,400}}\.(?:py[cx]?|pxi|ipynb)|<\S{{1,200}}>) in\b ?{_FUNCTION}"
        rf"(?:{_ROWS_ABOVE}{_ARROW}|(?<=\))(?=\n\n|\n\S+ in ))",
        _read,
        begins="path",
    ),
    Rule(
        ("Cell In", "Input In ["),
        rf"(?P<path>(?:Cell|Input) In ?\[\d+\])(?:, line (?P<line>\d{{1,7}}))?(?:, in ?{_FUNCTION})?"
        rf"(?:{_ROWS_ABOVE}{_ARROW})?",
        _read,
    ),
    Rule(
        ("File ",),
        r"File (?P<path>[^\n\"]{1,300}?\.(?:py[cx]?|pxi)|<[^<>\n]{1,60}>):(?P<line>\d{1,7})"
        rf"(?:, in {_FUNCTION}|(?=\s+[-\d]))(?:{_ROWS_ABOVE}{_ARROW})?",
        _read,
    ),
    Rule(("--> ",), _ARROW, _read_lone_arrow),
)
