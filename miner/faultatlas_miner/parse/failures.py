"""The failures in one text: repair it, find its tokens, group them into events, and join those that are one."""

import re
from functools import cache
from typing import get_args

from faultatlas_miner.parse.events import Event, Stack, group
from faultatlas_miner.parse.joining import join
from faultatlas_miner.parse.lexer import lexer_for
from faultatlas_miner.parse.messages import Description
from faultatlas_miner.parse.origins import base_name, infer_operator, origin_of
from faultatlas_miner.parse.repair import CLUES, repair
from faultatlas_miner.parse.repeats import distinct
from faultatlas_miner.parse.rewriting import Rewritten
from faultatlas_miner.parse.survey import Survey
from faultatlas_miner.parse.tokens import AlarmKind, Call
from faultatlas_miner.parse.vendors import vendor_error
from faultatlas_miner.profiles import Profile
from faultatlas_miner.records import Failure, Form, Frame, Part

_FORMS: dict[AlarmKind, Form] = {"cause": "abort", **{form: form for form in get_args(Form)}}
_CHECK = re.compile(
    r"(?:^|Enforce failed\. )Expected (\S{1,200}(?: .{0,600}?)? [=!<>]=? .{1,600}?), but received"
    r"|^enforce (.{1,300}?) failed"
    r"|Check failed: (\S{1,300}?):(?: |$)"
    r"|Check failed: (.{1,300}?)(?: \(\S+ vs\.? \S+\)|(?<=\)): | (?=[A-Z][a-z]+ [a-z])|$)"
    r"|Assertion [`'‘]?(.{1,300}?)[`'’]? failed"
    r"|^(.{1,300}?) ?INTERNAL ASSERT FAILED"
)


def parse_failures(text: str, profile: Profile, part: Part = "body", comment: int | None = None) -> list[Failure]:
    """Each distinct failure in a text, in order. The time is linear in the text's length."""
    lexer, repaired = lexer_for(profile), Rewritten(text)
    words = _survey_for(profile)(repaired.text)
    if lexer.anchors.isdisjoint(words):
        return []
    repair(repaired, words)
    tokens = lexer.tokens(repaired.text)
    if not tokens:
        return []
    events = join(repaired.text, group(repaired.text, tokens, profile), profile)
    return distinct(_failure(event, repaired, profile, part, comment) for event in events)


@cache
def _survey_for(profile: Profile) -> Survey:
    return Survey([*lexer_for(profile).anchors, *CLUES])


def _failure(event: Event, text: Rewritten, profile: Profile, part: Part, comment: int | None) -> Failure:
    error = event.error or Description("exception", event.end, event.announced)
    frames = _frames(event, profile)
    vendor, vendor_code = vendor_error(f"{error.message[:400]} {error.hint or ''}", profile)
    start, end = text.original_span(event.start, event.end)
    headless = any(stack.role == "raised" and not stack.headed for stack in event.stacks[:1])
    return Failure(
        form="stack" if event.lost_its_message else _FORMS.get(error.kind, "exception"),
        exception=error.exception,
        error_code=error.code,
        operator=error.operator,
        inferred_operator=infer_operator(frames, profile) if frames else None,
        message=error.message or None,
        hint=error.hint,
        check=_check(error.hint) or _check(error.message),
        source_file=error.source_path and base_name(error.source_path),
        source_path=error.source_path,
        source_line=error.source_line,
        vendor=vendor,
        vendor_code=vendor_code,
        cause=event.cause,
        followed_by=tuple(dict.fromkeys(event.followed_by)),
        frames=frames,
        part=part,
        comment=comment,
        start=start,
        end=end,
        truncated=event.lost_its_message or error.cut_off or (error.awaits_more and bool(error.message)) or headless,
    )


def _check(text: str | None) -> str | None:
    worth_a_search = text and ("ailed" in text or "FAILED" in text or text.startswith("Expected"))
    found = _CHECK.search(text, 0, 1500) if text and worth_a_search else None
    return found[found.lastindex or 0] if found else None


def _frames(event: Event, profile: Profile) -> tuple[Frame, ...]:
    frames: list[Frame] = []
    seen: set[tuple[object, ...]] = set()
    for stack in event.stacks:
        calls = _innermost_first(stack, event)
        identity = tuple((call.file, call.line, call.function) for call in calls)
        if not calls or identity in seen:
            continue
        role, position = stack.role, len(seen)
        seen.add(identity)
        for call in calls:
            language, function, file = call.language, call.function, call.file
            origin = origin_of(language, function if language == "cpp" else None, file, profile)
            frames.append(
                Frame(language, function, file, call.line, call.code, origin, role, position, call.page_offset)
            )
    return tuple(frames)


def _innermost_first(stack: Stack, event: Event) -> list[Call]:
    calls = stack.calls
    if stack.interleaved:
        calls = list({(call.file, call.line): call for call in calls}.values())
    if not stack.headed and stack.role == "raised" and len(calls) > 1 and _lost_its_banner(calls, event):
        stack.role, stack.innermost_first = "op_creation", True
    elif not stack.headed and calls and calls[-1].code == "for frame in traceback.extract_stack():":
        # This is where a stack is recorded for later, and not where anything was raised.
        stack.role = "op_creation"
    return calls if stack.innermost_first else calls[::-1]


def _lost_its_banner(calls: list[Call], event: Event) -> bool:
    """A stack that ends in the main script, and that no Python exception closes, was printed from the inside out."""
    ends_in_main = calls[-1].function == "<module>" and calls[0].function != "<module>"
    return ends_in_main and event.error is not None and event.error.exception is None
