import pytest

from faultatlas_classifier.kinds import prose_kind
from faultatlas_classifier.rules import rules_of
from faultatlas_classifier.signatures import signature_of
from faultatlas_miner.records import Issue
from tests.trackers import crash, enforce, failure, traceback


def raised_by(code, error, file="paddle/nn/kiln.py"):
    return traceback(error, f"{file}:fire").replace(f"go()\n{error}", f"{code}\n{error}")


@pytest.mark.parametrize(
    ("text", "kind", "cause"),
    [
        (enforce("The dimension of X must be 4, but received 3."), "shape", "user"),
        (enforce("The data type of X must be float32."), "dtype", "user"),
        (enforce("The label must be less than 10."), "index", "user"),
        (enforce("The axis must be in range [-2, 2)."), "argument", "user"),
        (enforce("Tensor holds no memory."), "uninitialized", "user"),
        (enforce("Cannot run backward twice."), "autograd", "user"),
        (enforce("Cannot open file a.pdmodel."), "io", "user"),
        (enforce("Out of memory error on GPU 0."), "memory", "environment"),
        (enforce("CUDNN error(9), CUDNN_STATUS_NOT_SUPPORTED."), "device", "environment"),
        (enforce("NCCL error(2), unhandled system error."), "distributed", "environment"),
        ("ModuleNotFoundError: No module named 'paddle.fluid'", "api", "user"),
        ("ImportError: libssl.so.1.1: cannot open shared object file", "install", "environment"),
        ("a.cc:1:2: error: 'Gear' does not name a type", "build", "environment"),
        (traceback("KeyError: 'a'"), "user-code", "user"),
        (traceback("KeyError: 'a'", "paddle/io/dataloader/fetcher.py:fetch", "d.py:get"), "dataloader", "user"),
        (traceback("TypeError: no shape here", "paddle/jit/dy2static/convert.py:run"), "dy2static", "framework"),
        (crash("phi::FoldKernel"), "crash", "framework"),
        (crash("paddle::framework::SignalHandle"), "crash", None),
        (traceback("KeyboardInterrupt"), None, None),
        (traceback("RuntimeError: Unknown exception"), None, None),
        (traceback("KeyError: 'a'", "/w/PaddleOCR/ppocr/utils/load.py:load"), None, None),
        ("KeyError: 'a'", None, None),
        (traceback("", "<ipython-input-3-ab>:fit").replace("train.py", "<stdin>"), None, None),
        (enforce("CUBLAS error(1)."), "device", "environment"),
        ("PaddleCheckError: CUBLAS: not initialized, at [/paddle/a.h:3]", "device", "environment"),
        ("EnforceNotMet: enforce allocating <= available failed, 9 > 1", "memory", "environment"),
        ("Could not locate kiln.dll. Please make sure it is in your library path!", "install", "environment"),
        (traceback("Exception: ./images/1.jpg does not exist!"), "io", "user"),
        (traceback("KeyError: 'a'", "tools/infer/utility.py:load"), None, None),
        (traceback("ValueError: (InvalidArgument) x must be > 0."), "argument", "user"),
        (crash("inflateReset2"), "crash", None),
        (
            traceback("AttributeError: 'paddle.base.libpaddle.pir.Program' object has no attribute 'kiln'"),
            "api",
            "user",
        ),
        (enforce("The input must have the format [N, C, L]."), "shape", "user"),
        (enforce("A 1D weight tensor is expected."), "shape", "user"),
        (enforce("clip must be a GradientClipBase."), "argument", "user"),
        (enforce("This API is not supported in a CPU-only build."), "device", "environment"),
        ("EnforceNotMet: Alloc 1099511627776 error! at [/paddle/a.cc:3]", "memory", "environment"),
        (raised_by("h, w = x.shape[2:]", "ValueError: not enough values to unpack"), "shape", "user"),
        (raised_by("assert x.dtype == y.dtype", "AssertionError"), "dtype", "user"),
        (raised_by("assert isinstance(layer, Layer)", "AssertionError"), "argument", "user"),
        (raised_by("raise ValueError(", "ValueError: a weight appears in two groups"), "argument", "user"),
        (raised_by("raise ValueError(", "ValueError: a weight appears in two groups", "ppocr/opt.py"), None, None),
        (raised_by("total = table[name]", "KeyError: 'a'"), None, None),
    ],
)
def test_kind_and_cause(text, kind, cause, paddle):
    signature = signature_of(failure(text, paddle), paddle)
    assert (signature.kind, signature.cause) == (kind, cause)


@pytest.mark.parametrize(
    ("body", "screenshot", "kind"),
    [
        ("两次预测的结果有些差距，为什么？", False, "wrong-result"),
        ("The loss becomes NaN after two epochs", True, "wrong-result"),
        ("多卡训练卡住不动", False, "hang"),
        ("Training hangs at the first step", False, "hang"),
        ("升级以后推理很慢", False, "performance"),
        ("一运行就这样", True, "screenshot"),
        ("文档里有个错别字", True, None),
        ("一直卡着", False, "hang"),
        ("结果和 numpy 不符", False, "wrong-result"),
        ("比torch慢3倍", False, "performance"),
        ("多卡在 Windows 下怎么用？如何输出不同层的特征图？", False, None),
        ("How do I freeze the backbone and get different outputs for slow-motion clips?", False, None),
        ("It does not hang. How do I save a model?", False, None),
        ("```\nif slow: hang()\n```\nWhat does this do?", False, None),
        ("### 需求描述 Feature Description\nThe loop is slow, please add an op", False, None),
    ],
)
def test_kind_from_prose(body, screenshot, kind, paddle):
    assert prose_kind(Issue(body), screenshot, rules_of(paddle)) == kind
