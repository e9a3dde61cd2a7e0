"""What is one class, and what is not."""

import random

import pytest

from faultatlas_classifier.evidence import evidence_of
from faultatlas_classifier.groups import group_failures
from faultatlas_classifier.mistakes import known_wordings
from faultatlas_classifier.signatures import main_failure, signature_of
from faultatlas_miner.parse.failures import parse_failures
from faultatlas_miner.profiles import Profiles
from tests.trackers import crash, enforce, failure, quota, traceback, windows

QUEUE = "SystemError: (Fatal) Blocking queue is killed because the data reader raises an exception."
CUDA = "OSError: (External) CUDA error(719), unspecified launch failure. (at /paddle/paddle/phi/backends/gpu/c.cc:1)"
ASSERTION = "Error: k.cu:1 Assertion `false` failed. The value of label expected >= 0 and < {}, but got 9.\n"


def old(message, operator="fold", check="n == m"):
    return f"""Error Message Summary:
InvalidArgumentError: {message}
  [Hint: Expected {check}, but received 1 != 2.] at (/paddle/paddle/fluid/operators/{operator}_op.cc:9)
  [operator < {operator} > error]"""


def gdb(*frames):
    return "\n".join(f"#{index}  0x{address:016x} in {name} ()" for index, (address, name) in enumerate(frames))


def groups(texts, profile, proven=()):
    evidence = {str(n): evidence_of(str(n), [failure(text, profile)], profile) for n, text in enumerate(texts)}
    found = group_failures(evidence, known_wordings(profile), proven)
    return sorted(
        sorted(int(key) for w in group.wordings for key, _ in w.failures) for group in found if group.is_reported
    )


SAME = {
    "one NCCL error": (
        enforce("NCCL error(1), unhandled cuda error."),
        "Failed, NCCL error a.cc:6 'unhandled cuda error'",
    ),
    "a name that cannot be imported": (
        "ImportError: cannot import name 'fluid' from 'paddle'",
        "报错 No module named 'paddle.fluid' 怎么办",
    ),
    "Paddle's own DLL": (
        "ImportError: DLL load failed: 找不到指定的模块。",
        "ImportError: DLL load failed while importing core_avx: no",
    ),
    "other numbers": (windows(3), windows(4096)),
    "other names": (quota("a"), quota("gpu_pool")),
    "without the stack": (windows(3), windows(5).split("go()\n")[-1]),
    "reworded, with the same check": (
        windows(3),
        enforce("Sliding windows do not fill the columns.", "windows == columns"),
    ),
    "another era's words": (enforce("The shape of the patches cannot be tiled."), old("Patches have the wrong shape.")),
    "a known mistake in two eras": (
        old(
            "Variable value (label) of OP(fluid.layers.cross_entropy) expected >= 0 and < 5, but got 7. "
            "Please check label value."
        ),
        "IndexError: (OutOfRange) label value should less than the shape of axis dimension "
        "when label value(7) not equal to "
        "ignore_index(-100), But received label value as 7 and shape of axis dimension is 5",
    ),
    "one missing module": (
        "ModuleNotFoundError: No module named 'paddle.fluid'",
        "AttributeError: module 'paddle' has no attribute 'fluid'",
    ),
    "Python 2 and 3": (
        traceback("ValueError: need more than 1 value to unpack"),
        traceback("ValueError: not enough values to unpack (expected 3, got 2)"),
    ),
    "the only place that raises it": (
        traceback("IndexError: list index out of range"),
        "IndexError: list index out of range",
    ),
    "one assertion behind CUDA 719": (
        ASSERTION.format(4) + traceback(CUDA),
        ASSERTION.format(8) + traceback(CUDA, "a.py:f"),
    ),
    "one crash by two callers": (
        crash("paddle::Run", "phi::FoldKernel", "phi::Col2Im"),
        crash("egr::Back", "phi::FoldKernel", "phi::Col2Im"),
    ),
    "no symbols, one build": (gdb((0x7F001A2B, "??"), (0x7F002C3D, "??")), gdb((0x7E555A2B, "??"), (0x7E556C3D, "??"))),
}
WAITING = ((0x1010, "syscall"), (0x1220, "nsync::nsync_mu_semaphore_p"), (0x1330, "nsync::nsync_mu_lock_slow_"))
DIFFERENT = {
    "two threads that wait for different things": (
        gdb(*WAITING, (0x2440, "kiln::Oven::Drain"), (0x2550, "kiln::Oven::Close")),
        gdb(*WAITING, (0x3660, "loom::Shuttle::Next"), (0x3770, "loom::Weave")),
    ),
    "two commands that failed": tuple(
        traceback(
            f"CalledProcessError: Command '{argv}' returned non-zero exit status 1.", "/lib/python3.9/subprocess.py:run"
        )
        for argv in (["git", "clone"], ["nvcc", "-V"])
    ),
    "one keyword of two packages' constructors": tuple(
        traceback(
            "TypeError: __init__() got an unexpected keyword argument 'name'", f"/env/site-packages/{name}/a.py:make"
        )
        for name in ("gradio", "paddle")
    ),
    "two bare assertions of one function": tuple(
        traceback("AssertionError", "paddle/nn/kiln.py:fire").replace("go()", line)
        for line in ("assert isinstance(x, dict)", "assert a == b")
    ),
    "two arrays that differ": (
        traceback(
            "AssertionError: Not equal to tolerance rtol=1e-07, atol=0",
            "/env/site-packages/numpy/testing/utils.py:compare",
        ),
    )
    * 2,
    "two bare assertions of reporters": tuple(
        traceback("AssertionError").replace("go()", line) for line in ("assert len(files)", "assert view.shape")
    ),
    "two checks without words": tuple(f"Error: An error occurred here. at (/paddle/{name}.cc:3)" for name in "ab"),
    "two ACL errors": tuple(enforce(f"ACL error, the error code is : {code}.") for code in (500002, 207001)),
    "two packages' DLLs, unnamed": tuple(
        traceback("ImportError: DLL load failed: not found", f"/env/site-packages/{name}/core.py:<module>")
        for name in ("cv2", "paddle")
    ),
    "two tracebacks that are cut before the error": (traceback("", "paddle/hapi/model.py:fit"),) * 2,
    "only the announcement of an error": ("EnforceNotMet: Invoke operator mul error.",) * 2,
    "a native exception with no words": ("RuntimeError: Exception from the 'cv' worker: std::exception",) * 2,
    "two failed steps of a build": ("CMake Error at a.cmake:4 (message):\n  Command failed: 1\n",) * 2,
    "two failed tests": (traceback("AssertionError: Lists differ: [1] != [2]"),) * 2,
    "a bad file and a crash in one place": tuple(
        traceback(error, "paddle/io/r.py:read") for error in ("OSError: corrupted record at 0", "")
    ),
    "two NCCL errors": (
        enforce("NCCL error(1), unhandled cuda error."),
        enforce("NCCL error(2), unhandled system error."),
    ),
    "two DLLs": tuple(
        f"ImportError: DLL load failed while importing {name}: not found" for name in ("cv2", "libpaddle")
    ),
    "two callees": tuple(
        f"TypeError: {name}() got an unexpected keyword argument 'name'" for name in ("fold", "shear")
    ),
    "Windows exit codes": ("Process finished with exit code -1073740791 (0xC0000409)",) * 2,
    "other messages": (windows(3), quota("a")),
    "two checks in one file": (
        enforce("The height of the output must be a multiple of the stride.", "height % stride == 0"),
        enforce("The height of the output must be a multiple of the kernel.", "height % kernel == 0"),
    ),
    "a short message of two operators": (
        old("Axis is out of range.", "fold"),
        old("The axis must be in range.", "shear", "i < j"),
    ),
    "two modules": ("ImportError: No module named yaml", "ImportError: No module named cv2"),
    "two libraries": tuple(f"ImportError: lib{name}.so.1: cannot open shared object file" for name in ("ssl", "GL")),
    "two undeclared names": tuple(
        f"a.cc:1:2: error: '{name}' was not declared in this scope" for name in ("Gear", "Mill")
    ),
    "Python's error in two places": tuple(
        traceback("IndexError: list index out of range", f"paddle/{m}.py:f") for m in "ab"
    ),
    "inside and outside a reader": (
        traceback("KeyError: 'a'"),
        traceback("KeyError: 'a'", "paddle/io/dataloader/fetcher.py:fetch", "d.py:get"),
    ),
    "two crashes": (crash("paddle::Run", "phi::FoldKernel", "phi::Col2Im"), crash("egr::Back", "phi::EigKernel")),
    "killed queues": (traceback(QUEUE),) * 2,
    "CUDA 719": (traceback(CUDA),) * 2,
    "SIGTERM": (crash("paddle::Wait", signal="Termination signal"),) * 2,
    "segfaults without frames": (crash(),) * 2,
    "only the signal handler": (crash("paddle::framework::SignalHandle"),) * 2,
    "exit statuses": ("Process finished with exit code -1073741819 (0xC0000005)",) * 2,
}


@pytest.mark.parametrize("name", SAME)
def test_one_class(name, paddle):
    assert groups(SAME[name], paddle) == [[0, 1]]


@pytest.mark.parametrize("name", DIFFERENT)
def test_two_classes(name, paddle):
    assert groups(DIFFERENT[name], paddle) == [[0], [1]]


LITE = "java.lang.IllegalArgumentException: Internal error: Failed to run on the given Interpreter: "
LINK = 'java.lang.UnsatisfiedLinkError: dalvik.system.PathClassLoader[DexPathList[[zip file "a.apk"]]] couldn\'t find '


@pytest.mark.parametrize(
    "texts",
    [
        (LITE + "the boxes are empty", LITE + "stride is zero"),
        (LINK + '"libkiln_jni.so"', LINK + '"libloom_jni.so"'),
        (traceback("tensorflow.python.framework.errors_impl.InvalidArgumentError: 2 root error(s) found."),) * 2,
    ],
)
def test_what_tensorflow_wraps_an_error_in_joins_nothing(texts):
    assert groups(texts, Profiles().get("tensorflow")) == [[0], [1]]


def test_a_traceback_goes_before_an_error_that_is_only_mentioned(paddle):
    failures = parse_failures(
        f"I had `ModuleNotFoundError: No module named 'kiln'`, which is solved.\n\n{windows(3)}", paddle
    )
    assert (len(failures), main_failure(failures, paddle)) == (2, 1)


def test_a_bare_assertion_is_named_after_its_line(paddle):
    found = failure(traceback("AssertionError").replace("go()", "assert view.is_contiguous()"), paddle)
    assert "assert view.is_contiguous()" in signature_of(found, paddle).title


def test_runs_can_prove_two_wordings_one(paddle):
    texts = (windows(3), quota("a"))
    assert groups(texts, paddle, [[signature_of(failure(text, paddle), paddle) for text in texts]]) == [[0, 1]]


def test_the_order_does_not_matter(paddle):
    texts = [text for pair in (*SAME.values(), *DIFFERENT.values()) for text in pair]
    expected = groups(texts, paddle)
    for seed in range(3):
        order = random.Random(seed).sample(range(len(texts)), len(texts))
        found = groups([texts[index] for index in order], paddle)
        assert sorted(sorted(order[index] for index in group) for group in found) == expected


def test_no_bundled_wording_belongs_to_two_mistakes(paddle):
    """A change of the masks can make two of them equal. Regenerate them then."""
    known = known_wordings(paddle)
    assert len({(name, s.key) for name, s in known}) == len({s.key for _, s in known}) > 200
