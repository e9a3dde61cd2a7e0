import pytest

from faultatlas_classifier.repro.rewording import same_call
from faultatlas_classifier.repro.sandbox.harness import SCRIPT
from faultatlas_miner.records import Failure, Frame

CODE = "x = paddle.reshape(\n    paddle.ones(shape), [5])\ny = fc(x)\nexecutor.run()\n"


def failure(line, api="reshape", code="InvalidArgument", made_at=None):
    frames = [Frame("python", api, "api.py", 1, origin="framework"), Frame("python", "<module>", SCRIPT, line)]
    frames += [Frame("python", "<module>", SCRIPT, made_at, role="op_creation")] if made_at else []
    return Failure(exception="ValueError", error_code=code, frames=tuple(frames))


def reported(text):
    return Failure(
        exception="EnforceNotMet", error_code="InvalidArgument", frames=(Frame("python", "main", "train.py", 80, text),)
    )


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        (failure(1), failure(2), True),
        (failure(1), failure(3), False),
        (failure(1), failure(1, code="OutOfRange"), False),
        (failure(1), failure(1, api="ones"), False),
        (failure(4, "run", made_at=1), failure(4, "run", made_at=2), True),
        (failure(4, "run", made_at=1), failure(4, "run", made_at=3), False),
        (failure(3), reported("y = fc(x)"), True),
        (failure(3), reported("z = other(x)"), False),
        (
            Failure(exception="SIGFPE", inferred_operator="add"),
            Failure(exception="SIGFPE", inferred_operator="elementwise_add"),
            True,
        ),
        (
            Failure(exception="SIGFPE", inferred_operator="add"),
            Failure(exception="SIGFPE", inferred_operator="pad"),
            False,
        ),
        (Failure(exception="SIGFPE"), Failure(exception="SIGSEGV"), False),
    ],
)
def test_one_failure_is_one_call_with_one_code(first, second, same):
    assert same_call(first, second, CODE) is same
    assert same_call(second, first, CODE) is same
