"""Grouping tokens into events: an error with the stacks printed around it."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal

from faultatlas_miner.parse.messages import LONGEST_MESSAGE, Description, describe
from faultatlas_miner.parse.tokens import Alarm, Call, Opening, Token, line_before
from faultatlas_miner.profiles import Profile
from faultatlas_miner.records import Language, Role

_WORDY_LINE = re.compile(r"\w[^\n]*")
_CHINESE_LINE = re.compile(r"\n[\u4e00-\u9fff][^\n]{0,200}[，。：]")
_NEAR_LINES = 12
_WITHIN_STACK_LINES = 40


@dataclass(slots=True)
class Stack:
    role: Role
    innermost_first: bool
    headed: bool
    calls: list[Call] = field(default_factory=list)
    interleaved: bool = False
    """Several processes printed it at once, so its lines come more than once."""

    @property
    def language(self) -> Language:
        return "cpp" if self.role == "native" else "python"


@dataclass(slots=True)
class Event:
    start: int
    end: int
    error: Description | None = None
    stacks: list[Stack] = field(default_factory=list)
    link: Literal["effect", "cause"] | None = None
    """What it is to the event before it."""
    cause: str | None = None
    announced: str | None = None
    """The class in its heading, which is all that a paste without the last line says of the error."""
    followed_by: list[str] = field(default_factory=list)

    @property
    def incomplete(self) -> bool:
        return self.error is None or self.error.awaits_more

    @property
    def lost_its_message(self) -> bool:
        """The paste ends in a stack, before the error that the stack leads up to."""
        error = self.error
        if error is None:
            return True
        silent = error.kind == "exception" and error.awaits_more and not error.message and not self.followed_by
        return silent and any(stack.calls and stack.calls[-1].start > error.end for stack in self.stacks)

    @property
    def has_frames(self) -> bool:
        return any(stack.calls for stack in self.stacks)


def is_near(text: str, start: int, end: int, lines: int = _NEAR_LINES) -> bool:
    """Whether two places belong to one paste: a few log lines may part them, but no prose and no fence."""
    if end - start <= 4:
        return True
    gap = text[start : min(end, start + 20_000)]
    if "```" in gap:
        return not _WORDY_LINE.search(re.sub(r"```\w*", "", gap))
    if end - start > 20_000 or (not gap.isascii() and _CHINESE_LINE.search(gap)):
        return False
    return gap.count("\n") < lines or len(_WORDY_LINE.findall(gap)) <= lines


class _Grouper:
    def __init__(self, text: str, tokens: list[Token], profile: Profile) -> None:
        self.text, self.tokens, self.profile = text, tokens, profile
        self.events: list[Event] = []
        self.event: Event | None = None
        self.stack: Stack | None = None
        self.chained = False
        self.done = 0

    def group(self) -> list[Event]:
        for position, token in enumerate(self.tokens):
            if token.start < self.done:
                continue
            if isinstance(token, Call):
                self._on_call(token)
            elif isinstance(token, Alarm):
                self._on_alarm(token, position)
            elif isinstance(token, Opening):
                self._on_opening(token)
            else:
                self.chained, self.event, self.stack = True, None, None
        return self.events

    def _nearby(self, token: Token, lines: int = _NEAR_LINES) -> Event | None:
        return self.event if self.event and is_near(self.text, self.event.end, token.start, lines) else None

    def _begin(self, token: Token) -> Event:
        self.event = Event(token.start, token.end, link="effect" if self.chained else None)
        self.events.append(self.event)
        self.chained, self.stack = False, None
        return self.event

    def _open(self, event: Event, stack: Stack, token: Token, deepest: bool) -> None:
        event.stacks.insert(0 if deepest else len(event.stacks), stack)
        event.end, self.stack = token.end, stack

    def _on_opening(self, token: Opening) -> None:
        event = self._nearby(token, _NEAR_LINES if token.inside else 2)
        if event and not token.inside and event.error is None and self.stack and self.stack.role == "raised":
            self.stack.interleaved, event.end = True, token.end
            return
        if not (event and token.inside and (event.incomplete or token.after_message)):
            nested = event and event.error and not token.inside and _introduces_traceback(event.error)
            event = self._begin(token)
            event.link, event.announced = "cause" if nested else event.link, token.exception
        elif event.error:
            event.error.locate(self.text[token.start : token.end])
        self._open(event, Stack(token.role, token.innermost_first, headed=True), token, token.deepest)

    def _on_call(self, call: Call) -> None:
        if self.event and self.stack and self._extends(self.event, self.stack, call):
            self.stack.calls.append(call)
            self.event.end = call.end
            return
        event = self._nearby(call)
        if event and call.after_message and event.stacks:
            event.stacks[0].calls.append(call)
            event.end = call.end
            return
        if call.language == "cpp":
            # Debuggers print a lot between the signal and its stack, and between two threads' stacks.
            event = event or self._nearby(call, _WITHIN_STACK_LINES * 5)
        role: Role = "native" if call.language == "cpp" else "raised"
        stack = Stack(role, call.innermost_first, headed=not call.needs_heading, calls=[call])
        self._open(event if event and self._belongs(call, event) else self._begin(call), stack, call, role == "raised")

    def _belongs(self, call: Call, event: Event) -> bool:
        """Whether a stack without a heading is part of the event before it."""
        if call.language == "cpp":
            crashed = event.error is not None and event.error.kind != "exception"
            return event.incomplete or crashed or self._nearby(call, 1) is not None
        return call.after_message or call.innermost_first or (event.incomplete and self._nearby(call, 3) is not None)

    def _extends(self, event: Event, stack: Stack, call: Call) -> bool:
        if stack.language != call.language:
            return False
        previous = stack.calls[-1].index if stack.calls else None
        if call.index is not None and previous is not None:
            return previous < call.index and (call.index == previous + 1 or self._nearby(call) is not None)
        return is_near(self.text, event.end, call.start, _WITHIN_STACK_LINES)

    def _on_alarm(self, alarm: Alarm, position: int) -> None:
        aside = alarm.kind in ("log", "build", "cause", "exit")
        event = self._nearby(alarm, 0 if aside else _NEAR_LINES)
        waiting = event if event and event.incomplete else None
        if alarm.kind == "tail":
            alarm = self._head_of(alarm)
        elif alarm.message == "" and alarm.kind == "exception" and not self._closes_stack(alarm):
            return
        error = describe(self.text, alarm, self._limit(alarm, position), waiting is not None, self.profile)
        if alarm.kind == "summary" and not waiting and error.source_path is None:
            # People also write the banner's words in sentences.
            return
        self.done = error.end
        if waiting is None and aside and self.stack and error.message:
            # Another writer's line in the middle of a stack does not end that stack.
            self.events.insert(-1, Event(alarm.start, error.end, error))
            return
        # Java prints the root cause last.
        caused = self.event and self.text.endswith("Caused by: ", 0, alarm.start)
        event = waiting or self._begin(alarm)
        event.link = "cause" if caused and not waiting else event.link
        if event.error:
            event.error.complete_with(error)
        else:
            event.error = error
        event.end, self.stack = error.end, None

    def _closes_stack(self, alarm: Alarm) -> bool:
        """A class name with no colon is an error only under its stack."""
        before = line_before(self.text, alarm.start)
        return self.stack is not None and (not before.strip() or len(before) == 200 or 'File "' in before)

    def _head_of(self, tail: Alarm) -> Alarm:
        """The message that a stray hint or location ends starts on its line, or on the one above."""
        floor = max(self.event.end if self.event else 0, self.done, tail.start - 600)
        above = self.text[floor : tail.start].rstrip()
        start = floor + max(above.rfind("\n"), above.rfind("："), above.rfind("```") + 2 if "```" in above else -1) + 1
        return replace(tail, start=start, end=start, kind="exception")

    def _limit(self, alarm: Alarm, position: int) -> int:
        """A message runs until the next stack or the next error that stands by itself."""
        for index in range(position + 1, len(self.tokens)):
            token = self.tokens[index]
            if token.start > alarm.end + LONGEST_MESSAGE:
                break
            if not isinstance(token, Alarm):
                return token.start
            if token.kind == "tail" or self._is_label(alarm, token):
                continue
            if not self.text[alarm.end : token.start].strip():
                if token.kind not in ("exit", "build"):
                    return token.start
            elif self._stands_alone(token) or self._is_introduced(alarm, token):
                return token.start
        return len(self.text)

    def _stands_alone(self, alarm: Alarm) -> bool:
        """Whether an alarm starts a report of its own, even in a flattened log, and is not words inside a message."""
        dumped_core = alarm.kind == "exit" and (alarm.message or "").endswith(("dumped)", "转储)"))
        starts_line = not line_before(self.text, alarm.start).strip()
        return (
            alarm.kind in ("summary", "signal")
            or (bool(alarm.source_path) and alarm.kind != "build")
            or dumped_core
            or starts_line
        )

    def _is_introduced(self, alarm: Alarm, later: Alarm) -> bool:
        """Whether the reporter wrote a few words of Chinese, on a new line, to lead to another error."""
        _, newline, words = self.text[alarm.end : later.start].rpartition("\n")
        return later.kind == "exception" and bool(newline) and not words[:1].isascii()

    def _is_label(self, alarm: Alarm, later: Alarm) -> bool:
        """A failed check may be followed by its explanation, under a name such as `ShapeError:`."""
        between = self.text[alarm.end : later.start]
        is_check = (
            between.lstrip().startswith(("Expected ", "Enforce failed")) and len(_WORDY_LINE.findall(between)) <= 2
        )
        return is_check and later.kind == "exception" and later.exception != alarm.exception


def _introduces_traceback(error: Description) -> bool:
    announces = error.awaits_more or error.message.endswith((":", "Original", '"""', "sub-exception)"))
    return error.kind == "exception" and announces


def group(text: str, tokens: list[Token], profile: Profile) -> list[Event]:
    return _Grouper(text, tokens, profile).group()
