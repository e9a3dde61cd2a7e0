"""Telling whether two failures of one script are one failure, whatever words each release has for it."""

import ast
import re
from functools import lru_cache
from itertools import chain

from faultatlas_classifier.repro import preparing
from faultatlas_classifier.repro.sandbox.harness import SCRIPT
from faultatlas_classifier.repro.symptoms import is_crash, is_failed_check
from faultatlas_miner.records import Failure, Role

_PASSAGE = re.compile(r"_*(call|forward|wrapper|impl|fun|caller|inner|reraise|append_op|<.*>)_*")


def same_call(first: Failure, second: Failure, code: str) -> bool:
    """Whether both failed in the same call of `code`, with the same error code."""
    if is_crash(first) or is_crash(second):
        # A crash report has no Python frames, so the operator is all there is to tell two calls apart.
        operators = (failure.operator or failure.inferred_operator for failure in (first, second))
        return first.exception == second.exception and _may_be_one(*operators)
    if first.error_code != second.error_code or (not first.error_code and first.exception != second.exception):
        return False
    if is_failed_check(first) and is_failed_check(second):
        return bool(_statements(first, "raised", code) & _statements(second, "raised", code))
    # In a static graph every error is raised by the one call that runs it. What counts is where the operator was made.
    made = [_statements(failure, "op_creation", code) for failure in (first, second)]
    if all(made):
        return bool(made[0] & made[1])
    raised = [_statements(failure, "raised", code) for failure in (first, second)]
    apis = [_apis(failure) for failure in (first, second)]
    return (
        bool((raised[0] | made[0]) & (raised[1] | made[1]))
        and _may_be_one(first.operator, second.operator)
        and (not all(apis) or bool(apis[0] & apis[1]))
    )


def could_be_same_place(first: Failure, second: Failure, code: str) -> bool:
    """False when both show where in `code` they were raised, and those places differ."""
    places = [_statements(failure, "raised", code) for failure in (first, second)]
    return not all(places) or bool(places[0] & places[1])


def could_be_same_slip(first: Failure, second: Failure, code: str) -> bool:
    """For one of Python's own errors, which any line can raise: False when the places or the names in them differ."""
    names = [
        re.findall(r"'(\w+)'", failure.message or "")[-1:]
        for failure in (first, second)
        if failure.exception in ("KeyError", "NameError", "AttributeError")
    ]
    return len(set(chain(*names))) < 2 and could_be_same_place(first, second, code)


def _may_be_one(first: str | None, second: str | None) -> bool:
    """Operators are renamed by adding and dropping affixes: `elementwise_add` became `add`, `reshape2` `reshape`."""
    if not first or not second:
        return True
    first, second = (re.sub(r"^\w+\.|_v\d|[\d_]", "", name).lower() for name in (first, second))
    return first in second or second in first


def _apis(failure: Failure) -> set[str]:
    functions = (
        frame.function for frame in failure.frames if (frame.language, frame.origin) == ("python", "framework")
    )
    return {function for function in functions if function and not _PASSAGE.fullmatch(function)}


def _statements(failure: Failure, role: Role, code: str) -> set[int]:
    """The statements that the innermost frame in the script could be in, by the line on which each starts."""
    lines = [line.strip() for line in code.split("\n")]
    for frame in failure.frames:
        if frame.language != "python" or frame.role != role:
            continue
        if frame.file == SCRIPT:
            numbers = [frame.line or 0]
        elif frame.origin == "user" and frame.code:
            # A reporter's file is seldom the pasted script line for line.
            numbers = [number for number, line in enumerate(lines, 1) if line == frame.code.strip()]
        else:
            continue
        return {_statement_starts(code).get(number, number) for number in numbers}
    return set()


@lru_cache(maxsize=256)
def _statement_starts(code: str) -> dict[int, int]:
    """Pythons differ in which line of a long statement they show."""
    tree = preparing.parse(code)
    statements = [node for node in ast.walk(tree) if isinstance(node, ast.stmt)] if tree else []
    return {line: node.lineno for node in statements for line in range(node.lineno, (node.end_lineno or 0) + 1)}
