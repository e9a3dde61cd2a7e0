"""Joining the events that are one failure: chains, a crash and its reports, an error and its aftermath."""

import re
from bisect import bisect_left
from collections.abc import Callable

from faultatlas_miner.parse.events import Event, is_near
from faultatlas_miner.parse.vendors import vendor_error
from faultatlas_miner.profiles import Profile

_CRASH_REPORTS = ("abort", "signal", "exit")
"""From the most telling to the least."""
_JAVA_STACK_LINES = 100
_LATER_LOG_LINE = re.compile(r"[^\n]*\n\s*(?:\d{4}-\d\d-\d\d |[IW]\d{4} |INFO|WARNING|Epoch |\[(?!ERROR))")


def join(text: str, events: list[Event], profile: Profile) -> list[Event]:
    events = [event for event in events if _says_something(event, profile)]
    logs = [event for event in events if _is_log(event)]
    joined: list[Event] = []
    for event in events:
        if _is_log(event):
            continue
        if joined and (both := _join_neighbours(text, joined[-1], event, profile)):
            joined[-1] = both
        else:
            joined.append(event)
    if len(joined) == 1:
        return joined
    joined = _attach(joined, lambda e: _kind(e) == "cause", lambda e: _is_vague(e, profile), _explain)
    joined = _attach(joined, lambda e: _is_aftermath(e, profile), lambda e: True, _absorb_aftermath)
    if len(joined) > 1 and all(_is_aftermath(event, profile) for event in joined):
        joined = [max(joined, key=lambda event: (event.has_frames, _kind(event) != "exit"))]
    return joined or [event for event in logs if _ended_the_run(text, event)][:1]


def _kind(event: Event) -> str | None:
    return event.error.kind if event.error else None


def _message(event: Event) -> str:
    return event.error.message if event.error else ""


def _says_something(event: Event, profile: Profile) -> bool:
    error = event.error
    if event.has_frames or error is None:
        return event.has_frames
    named = error.kind == "abort" and error.exception
    return bool(error.message or error.hint or named) and not profile.harmless.search(error.message[:400])


def _is_log(event: Event) -> bool:
    return _kind(event) == "log" and not event.has_frames and not (event.error and event.error.hint)


def _ended_the_run(text: str, event: Event) -> bool:
    """Frameworks log harmless errors at start-up. One that stopped the program has no log after it."""
    return " " in _message(event) and not _LATER_LOG_LINE.match(text, event.end)


def _join_neighbours(text: str, first: Event, second: Event, profile: Profile) -> Event | None:
    if second.link == "effect":
        return _chain(first, second)
    if second.link == "cause" and is_near(text, first.end, second.start, _JAVA_STACK_LINES):
        return _chain(second, first)
    if _kind(first) == _kind(second) == "build":
        if text.find("```", first.end, second.start) >= 0:
            return None
        # Errors cascade, and the first is the one to fix. Build tools announce it before the compiler words it.
        only_announces = _is_aftermath(first, profile) and not _is_aftermath(second, profile)
        says_less = only_announces or (second.has_frames and not first.has_frames)
        return _merge(second, first) if says_less else _merge(first, second)
    if first.error is None and not second.has_frames and _kind(second) == "exception":
        return _merge(second, first)
    if second.error is None and not first.has_frames and _kind(first) == "exception":
        return _merge(first, second)
    if first.error and second.error and is_near(text, first.end, second.start):
        return _join_crash(text, first, second, profile)
    return None


def _join_crash(text: str, first: Event, second: Event, profile: Profile) -> Event | None:
    assert first.error and second.error
    early, late = first.error, second.error
    follows = not second.has_frames or "terminate called without" in text[first.end : second.start]
    if late.kind == "exit" or (late.exception == "SIGABRT" and early.kind == "exception" and follows):
        if early.kind in ("abort", "cause"):
            early.exception = early.exception or late.exception
        return _merge(first, second) if early.kind != "exit" or late.exception in (None, early.exception) else None
    if early.kind in _CRASH_REPORTS and late.kind in _CRASH_REPORTS:
        if "abort" in (early.kind, late.kind):
            same = early.kind != late.kind or not (early.message and late.message)
        else:
            same = early.exception == late.exception
        if same:
            best, other = sorted((first, second), key=lambda e: (not _message(e), _CRASH_REPORTS.index(_kind(e) or "")))
            assert best.error and other.error
            best.error.exception = best.error.exception or other.error.exception
            best.stacks, other.stacks = first.stacks + second.stacks, []
            return _merge(best, other)
    # Once a device has faulted, every later call to it fails the same way.
    vendor = vendor_error(early.message, profile)
    if vendor[1] and late.kind == "abort" and vendor == vendor_error(late.message, profile):
        return _merge(first, second)
    return None


def _merge(main: Event, other: Event) -> Event:
    main.start, main.end = min(main.start, other.start), max(main.end, other.end)
    main.stacks += other.stacks
    main.announced = main.announced or other.announced
    main.error, main.cause = main.error or other.error, main.cause or other.cause
    return main


def _chain(root: Event, effect: Event) -> Event:
    if root.error and effect.error and effect.error.message:
        root.followed_by.append(f"{effect.error.exception or effect.error.code or 'Error'}: {effect.error.message}")
    root.followed_by += effect.followed_by
    return _merge(root, effect)


def _attach(
    events: list[Event],
    is_part: Callable[[Event], bool],
    is_host: Callable[[Event], bool],
    attach: Callable[[Event, Event], object],
) -> list[Event]:
    """Give each part to the nearest host, on whichever side. With no host, parts stay failures of their own."""
    parts = [is_part(event) for event in events]
    hosts = [event for event, part in zip(events, parts, strict=True) if not part and any(parts) and is_host(event)]
    if not hosts:
        return events
    starts = [host.start for host in hosts]
    for event in (event for event, part in zip(events, parts, strict=True) if part):
        index = bisect_left(starts, event.start)
        around = hosts[max(0, index - 1) : index + 1]
        attach(min(around, key=lambda host: max(host.start - event.end, event.start - host.end)), event)
    return [event for event, part in zip(events, parts, strict=True) if not part]


def _is_vague(event: Event, profile: Profile) -> bool:
    aborted = event.error is not None and event.error.kind == "signal" and event.error.exception == "SIGABRT"
    return aborted or _is_aftermath(event, profile) or vendor_error(_message(event), profile)[0] is not None


def _is_aftermath(event: Event, profile: Profile) -> bool:
    error = event.error
    return bool(error and (error.exception == "SIGTERM" or profile.aftermath.search(error.message[:400])))


def _explain(host: Event, cause: Event) -> None:
    host.cause = host.cause or _message(cause)
    _merge(host, cause)


def _absorb_aftermath(host: Event, aftermath: Event) -> None:
    if _kind(aftermath) == "exception":
        _chain(host, aftermath)
    # Anything else was printed by another process, and its frames say nothing about this failure.
