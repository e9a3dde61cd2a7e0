"""Reading what an error says: its message, code, hint, location and operator."""

import re
from dataclasses import dataclass

from faultatlas_miner.parse.dialects.crashes import signal_in
from faultatlas_miner.parse.prose import within_quotes, without_prose
from faultatlas_miner.parse.tokens import Alarm, AlarmKind, line_before
from faultatlas_miner.profiles import Profile

LONGEST_MESSAGE = 4000

_FILE = r"\.(?:cc|h|cu|cpp|cuh|hpp|c|kps|mm)"
_LOCATION = (
    r"(?:[(（]at\s+|at\s{0,3}[\[(（])"
    rf"(?P<path>[^()\[\]（）]{{1,300}}?{_FILE})\s?[:：]\s?(?P<line>\d{{1,7}})\s?[)\]）]"
)
_TAIL = re.compile(rf"(?=[\[(（a])(?:\[(?:Hint|Advise)[:：]|\[operator\s*<|{_LOCATION})")
_HINT = re.compile(
    r"\s*\[(?:Hint|Advise)[:：]\s*(.{0,2000}?)\](?=\**\s*(?:[(（]at\s|at\s*[\[(]|\[operator|\[Advise)|[ \t]*(?:\n|$))",
    re.S,
)
_OPEN_HINT = re.compile(r"\s*\[(?:Hint|Advise)[:：]\s*([^\n]*)")
_PLACE = re.compile(rf"\**\s*{_LOCATION}")
_LATER_PLACE = re.compile(rf"(?:\n?\. )?\s*{_LOCATION}")
_OPERATOR_TAIL = re.compile(r"\s*\[operator\s*<[^\n]{1,80}?>\s*error\]")
_ANY_PLACE = re.compile(rf"(?<![^\s\"(\[])((?:[A-Z]:)?[\w./\\+-]{{1,300}}?{_FILE})\"?:(\d{{1,7}})")
# Each choice starts with a literal, which lets `re` skip ahead.
_END_OF_PASTE = re.compile(
    r"```|\n(?:'{3}|#{2,4} |>>> |-{20}|={10})|\[(?:Time|Signal)Info|Revise suggestion:|\t(?:-{20}|={10})"
    r"| (?:\*\*\* (?:Check|Abort)|-{20}|={10}|_ _ _|\+-\+-{10}|\+-{20})"
)
_CODE = re.compile(r"\s*(?:Error: )?[(（](\w{3,30})[)）]|\s*(?:\(\) )?(\w{3,30})Error: ")
_FOREIGN_FRAME = re.compile(r"\s+at \S[^\n]*\)\s*$")


@dataclass(slots=True)
class Description:
    kind: AlarmKind
    end: int
    exception: str | None = None
    code: str | None = None
    operator: str | None = None
    message: str = ""
    hint: str | None = None
    source_path: str | None = None
    source_line: int | None = None
    awaits_more: bool = False
    """The real message, or the real error, is printed further down."""
    cut_off: bool = False
    summarised: bool = False
    """Its summary has begun. An exception's name in there is only a label."""

    def locate(self, text: str) -> None:
        if self.source_path is None and (place := _ANY_PLACE.search(text, 0, 600)):
            self.source_path, self.source_line = place[1], int(place[2])

    def complete_with(self, inner: "Description") -> None:
        """Take the message from an error printed inside this one."""
        if inner.kind == "signal" or self.kind in ("log", "summary"):
            self.kind = inner.kind
        self.summarised = self.summarised or inner.kind == "summary"
        labelled = self.summarised and inner.kind != "signal"
        self.exception = self.exception or inner.exception if labelled else inner.exception or self.exception
        self.code, self.operator = inner.code or self.code, inner.operator or self.operator
        if inner.source_path:
            self.source_path, self.source_line = inner.source_path, inner.source_line
        self.message, self.hint, self.end = inner.message or self.message, inner.hint, inner.end
        self.awaits_more, self.cut_off = inner.awaits_more, inner.cut_off


def describe(text: str, alarm: Alarm, limit: int, expected: bool, profile: Profile) -> Description:
    """Read the error that starts at an alarm, no further than `limit`.

    `expected` says that stacks or a banner led up to it, so that its message may start on a later line.
    """
    found = Description(
        alarm.kind, alarm.end, alarm.exception, source_path=alarm.source_path, source_line=alarm.source_line
    )
    _name_code(found, profile)
    if alarm.message is not None:
        found.message = within_quotes(alarm.message, line_before(text, alarm.start)).strip(" `")
    else:
        region = text[alarm.end : min(limit, alarm.end + LONGEST_MESSAGE)]
        if ending := _END_OF_PASTE.search(region):
            region = region[: ending.start()]
        expected = expected or found.code is not None or alarm.kind == "abort"
        message, length = _read_tail(region, found) or _read_paragraph(text, alarm, region, expected)
        if profile.wrapper.match(message) and region[length:].strip():
            # The announcement is followed by the message itself, and not by a stack.
            found.end += length
            message, length = _read_paragraph(text, alarm, region[length:], True)
        found.end += length
        found.message = " ".join(_strip_code(message, found, profile).split()).strip("* ")
        found.awaits_more = not found.message or bool(profile.wrapper.match(found.message))
    found.operator = _operator(text[alarm.start : min(limit, found.end + 200)], profile)
    if alarm.kind != "build":
        found.locate(found.message)
    if "detected by the operating system" in found.message:
        found.kind, found.exception = "signal", signal_in(found.message)
    return found


def _name_code(found: Description, profile: Profile) -> None:
    """`NotFoundError:` is an error code, and in some frameworks also an exception class."""
    name = found.exception or ""
    if name.removesuffix("Error") in profile.codes:
        found.code = name.removesuffix("Error")
    if name in profile.labels or (found.code and not profile.codes_are_exceptions):
        found.exception = None


def _strip_code(message: str, found: Description, profile: Profile) -> str:
    code = _CODE.match(message)
    if code and (code[1] or code[2]) in profile.codes:
        found.code = code[1] or code[2]
        return message[code.end() :]
    return message


def _read_tail(region: str, found: Description) -> tuple[str, int] | None:
    """A message that ends in a hint, a location or an operator may take any number of lines before it."""
    tail = _TAIL.search(region)
    if not tail or len([line for line in region[: tail.start()].split("\n") if line.strip()]) > 24:
        return None
    offset = tail.start()
    while hint := _HINT.match(region, offset):
        found.hint, offset = found.hint or " ".join(hint[1].split()), hint.end()
    if hint := _OPEN_HINT.match(region, offset):
        closed = hint[1].count("]") > hint[1].count("[")
        found.hint, found.cut_off = hint[1].rpartition("]")[0] if closed else hint[1].strip(), not closed
        offset = hint.end()
    if place := _PLACE.match(region, offset):
        found.source_path, found.source_line = re.sub(r"\s*\n\s*", "", place["path"]), int(place["line"])
        offset = place.end()
    # Each layer that passes the error on may add its own location.
    while place := _LATER_PLACE.match(region, offset):
        offset = place.end()
    if operator := _OPERATOR_TAIL.match(region, offset):
        offset = operator.end()
    return region[: tail.start()], offset


def _read_paragraph(text: str, alarm: Alarm, region: str, expected: bool) -> tuple[str, int]:
    skipped = len(region) - len(region.lstrip())
    if "\n" in region[:skipped] and not expected:
        return "", 0
    first, *rest = region[skipped:].split("\n", 24)[:24]
    before = line_before(text, alarm.start)
    if before.strip() or not first.isascii():
        sentence = without_prose(first, before)
        if sentence != first:
            return sentence, skipped + len(sentence)
    lines, indent = [first], len(before) - len(before.lstrip())
    for line in rest if alarm.kind in ("exception", "summary") else ():
        if not _continues(lines[-1], line, indent):
            break
        lines.append(line)
    message = "\n".join(lines).rstrip()
    return message.removesuffix("`") if message.count("`") % 2 else message, skipped + len(message)


def _continues(previous: str, line: str, indent: int) -> bool:
    if not line.strip():
        return previous.rstrip().endswith(":")
    if _FOREIGN_FRAME.match(line):
        return False
    if not previous.strip() or previous.rstrip().endswith((":", ",")):
        return line.isascii()
    if line.startswith("\t") or len(line) - len(line.lstrip()) > indent:
        return True
    return len(previous) >= 60 and previous[-1] not in ".!?)]'\"" and bool(re.match(r"[a-z]+[ ,.]", line))


def _operator(text: str, profile: Profile) -> str | None:
    for pattern in profile.operators:
        if found := pattern.search(text):
            return found[1]
    return None
