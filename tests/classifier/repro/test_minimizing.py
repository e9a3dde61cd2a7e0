from faultatlas_classifier.repro.minimizing import minimize


def divides_by_zero(code):
    try:
        exec(code, {})
    except Exception as error:
        return isinstance(error, ZeroDivisionError)
    return False


def test_statements_go_at_every_depth_and_wrappers_are_undone():
    code = """
import math
unused = 1
def ratio(count):
    scale = 2
    for _ in range(3):
        total = 1 / count
    return total
def other():
    pass
if True:
    ratio(0)
    other()
"""
    assert minimize(code, divides_by_zero) == "def ratio(count):\n    total = 1 / count\nratio(0)\n"


def test_a_long_script_takes_few_trials():
    trials = []
    code = "".join(f"x{number} = {number}\n" for number in range(256)) + "1 / x0\n"
    assert (
        minimize(code, lambda candidate: trials.append(candidate) or divides_by_zero(candidate)) == "x0 = 0\n1 / x0\n"
    )
    assert len(trials) < 50
