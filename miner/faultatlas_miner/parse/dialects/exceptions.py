"""Named errors, wherever they stand: under a traceback, alone, or inside a sentence."""

import builtins
import re
from collections.abc import Sequence

from faultatlas_miner.parse.tokens import Alarm, Opening, Rule, Token, line_before

_MENTION = re.compile(
    r"""\b(?:except|class|lambda)\b[\w\s.,(*]*$"""  # a statement
    r"|(?:\bshould (?:raise|throw)|应该(?:抛出|报))(?: an?)? ?`?$"  # an error that has not happened
    r"|Warning: .*\b(?:raise|throw) $"
    r"""|[(=,\[%+]\s*[bfru]?["'][^"']*$|^\s*[bfru]["'][^"']*$"""  # an open string
    r"|^\s*(?://|\#(?!\#))|\S\s+(?:\#|//) |^\s*(?:-*> *)?\d+ {2}"  # a comment, or a numbered source row
)
_DOCSTRING = re.compile(r"Raises:?\s*\n(?:[ \t]+\S[^\n]*\n)*[ \t#*-]*`?$")
_CONDITION = re.compile(r"[ `*]*(?:[Ii]f|[Ww]hen|[Ii]n case)\b")
_METRIC = re.compile(r" ?-?\d+\.\d+(?:e-?\d+)?(?:[,;]|\s+-|[ \t]*\n| \w+:)")
_CLASSES = tuple(name for name in dir(builtins) if name.endswith("Error"))
_NAME = r"(?>(?:[A-Za-z_]\w{0,60}+\.){0,12})(?P<name>\w{0,80}(?:Error|Exception|NotMet|Interrupt|Iteration))"


def is_mention(text: str, start: int) -> bool:
    """Whether this is code that talks about an error, not output that reports one."""
    before = line_before(text, start)
    if 'File "' in before or len(before) == 200:
        # Flattened: the source line before it is not part of it.
        return bool(re.search(r"""(?:\b(?:except|raise) +|[(,] ?[bfru]?["'])$""", before[-12:]))
    return bool(before.strip() and _MENTION.search(before))


def _whole(name: str) -> str:
    """A selection that starts one letter late gives `alueError`, and Markdown's emphasis `_ValueError`."""
    if name[0].isupper():
        return name
    return next((whole for whole in _CLASSES if name in (whole[1:], f"_{whole}")), name)


def _read_named(found: re.Match[str]) -> Sequence[Token]:
    text, (start, end), name = found.string, found.span(), _whole(found["name"])
    if found["heading"]:
        return (Opening(start, end, "raised", exception=name),)
    before = line_before(text, start)
    if before.endswith("::") or is_mention(text, start):
        return ()
    if _CONDITION.match(text, end) and (before or "Raises" in text[max(0, start - 300) : start]):
        return ()
    if name not in _CLASSES and _METRIC.match(text, end):
        return ()
    if before and _DOCSTRING.search(text, max(0, start - 600), start):
        return ()
    if name == "Error" and start == found.start("name"):
        return () if before.strip(" \t`*") and "---" not in before else (Alarm(start, end, "log"),)
    if name == "Exception" and before.strip(" \t`*") and before[-2:-1].isalpha() and 'File "' not in before:
        return ()
    if found["bare"] is not None:
        return (Alarm(start, end, "exception", name, ""),)
    return (Alarm(start, end, "exception", name),) if name.lstrip("_")[0].isupper() else ()


def _read_tail(found: re.Match[str]) -> Sequence[Token]:
    return (Alarm(found.start(), found.start(), "tail"),)


def _read_thrown(found: re.Match[str]) -> Sequence[Token]:
    name = found["name"].partition("<")[0].rpartition("::")[2]
    return (Alarm(*found.span(), "abort", name, None if found.groupdict().get("what") else ""),)


RULES = (
    Rule(
        ("Error", "Exception", "EnforceNotMet", "KeyboardInterrupt", "StopIteration"),
        rf"{_NAME}(?:(?P<heading>\s*Traceback \(most recent call last\)(?!:))|"
        r"(?: \(see above for traceback\))?\**(?::(?!:)|：)\**"
        r"|(?= ?\([A-Z]\w+\) [A-Z])|(?P<bare>)(?=[ \t`]*\n))",
        _read_named,
        begins="name",
    ),
    Rule(
        ("terminate called after", "terminating with uncaught", "terminating due to uncaught"),
        r"(?:terminate called after throwing an instance of ['‘]|terminating (?:with"
        r"|due to) uncaught exception of type )"
        r"(?P<name>\w{1,80}(?:::\w{1,80}){0,8})[^\s:]{0,200}(?P<what>: |\s+"
        r"(?>(?:terminate called recursively\s+)*)what\(\):)?",
        _read_thrown,
    ),
    Rule(
        (".error: ",),
        r"(?:cv2|struct|re|zlib|socket|binascii)\.error:",
        lambda found: () if is_mention(found.string, found.start()) else (Alarm(*found.span(), "exception", "error"),),
        begins="name",
    ),
    Rule(("what():",), r"what\(\):", lambda found: (Alarm(*found.span(), "abort"),)),
    Rule(("Microsoft C++ ",), r"Microsoft C\+\+ (?:异常|exception)[:：] ?(?P<name>[\w:]{1,200})", _read_thrown),
    Rule(
        ("[Hint: ", "(at ", "at [", "at ("),
        r"\[Hint: |(?:\(at |at [\[(])[^\s()\[\]]{1,300}\.(?:cc|h|cu|cpp|cuh|hpp):\d+[)\]]",
        _read_tail,
    ),
)
