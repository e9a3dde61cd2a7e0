import pytest

from faultatlas_classifier.repro.history import class_status, histories
from faultatlas_classifier.repro.logbook import Run
from faultatlas_classifier.repro.releases.recipes import load_recipe
from faultatlas_classifier.repro.repros import Repro
from faultatlas_classifier.repro.sandbox.harness import SCRIPT
from faultatlas_classifier.repro.sandbox.launcher import Attempt
from faultatlas_classifier.repro.verdicts import Verdict
from faultatlas_miner.records import Failure, Frame

NAMES = {"R": "reproduced", "P": "passed", "D": "different", "F": "flaky", "I": "incompatible", "N": "not-run"}
REJECTION = Failure(exception="ValueError", error_code="InvalidArgument", message="The axis is out of range")


def history(letters, failure=REJECTION, device="cpu", cold=True):
    """One letter per release from 3.8 on, so that the order of 3.9 and 3.10 matters. A dot is a release left out."""
    verdicts = {
        Run("r", f"3.{minor}", device, attempts=[] if letter == "N" else [Attempt(1, "", 0, cold)]): Verdict(
            NAMES[letter], "", "class", failure
        )
        for minor, letter in reversed(list(enumerate(letters, 8)))
        if letter != "."
    }
    [found] = histories(Repro("paddle", "reporter", "a#1", None, letters), verdicts)
    return found


def status(*scripts):
    return class_status(scripts, load_recipe("paddle")).name


@pytest.mark.parametrize(
    ("letters", "fixed_in", "regressed_in"),
    [
        ("PPP", None, None),
        ("IPP", None, None),
        ("DPP", None, None),
        ("RRP", "3.10", None),
        ("RNP", "3.10", None),
        ("RDP", "3.10", None),
        ("RPI", "3.9", None),
        ("RPD", None, None),
        ("RPF", None, None),
        ("PRP", "3.10", "3.9"),
        ("PRPR", None, "3.11"),
        ("PIR", None, "3.10"),
    ],
)
def test_boundaries(letters, fixed_in, regressed_in):
    assert (history(letters).fixed_in, history(letters).regressed_in) == (fixed_in, regressed_in)


@pytest.mark.parametrize(
    ("scripts", "expected"),
    [
        (["R..", "..P"], "confirmed"),
        (["RPP", "RII"], "fixed"),
        (["RPP", "PPP"], "fixed"),
        (["RPP", "RRR"], "confirmed"),
        (["RPP", "R.."], "confirmed"),
        (["RPP", "..F"], "confirmed"),
        (["RPR", "PRR"], "regressed"),
        (["FFF"], "unconfirmed"),
    ],
)
def test_a_class_is_fixed_only_when_no_script_speaks_against_it(scripts, expected):
    assert status(*map(history, scripts)) == expected


def test_passing_on_a_cpu_does_not_fix_what_fails_on_a_gpu():
    assert status(history("R.", device="gpu"), history(".P")) == "confirmed"


def test_a_fork_alone_confirms_nothing():
    assert status(history("R", cold=False)) == "unconfirmed"


@pytest.mark.parametrize(
    ("failure", "expected"),
    [
        (REJECTION, "changed"),
        (
            Failure(exception="AssertionError", frames=(Frame("python", "f", "nn.py", 1, origin="framework"),)),
            "changed",
        ),
        (Failure(exception="AssertionError", frames=(Frame("python", "<module>", SCRIPT, 1),)), "regressed"),
        (Failure(exception="SIGSEGV"), "regressed"),
        (Failure(exception="RuntimeError", error_code="Unimplemented", message="No conversion"), "regressed"),
    ],
)
def test_a_new_failure_is_a_regression_unless_it_could_be_deliberate(failure, expected):
    assert status(history("PR", failure)) == expected
