"""A stand-in for Paddle whose releases install in a moment, from an index on loopback.

Its errors have the form of Paddle's, so the real parser, classifier and sandbox are what the tests exercise.
"""

import json
import sys
import threading
import zipfile
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files

PYTHON = "{}.{}".format(*sys.version_info)
RELEASES = ("3.0.0", "3.1.0", "3.2.0")

PACKAGE = """
import ctypes, glob, os, random, types

MINOR = int(__version__.split(".")[1])
version = types.SimpleNamespace(cuda=lambda: "12.6")


def error(message, file, code="InvalidArgument"):
    return ValueError(f"({code}) {message} (at /paddle/paddle/phi/kernels/{file}:12)")


def always():
    raise error("The rank of the filter must be four for this convolution.", "conv_kernel.cc")


def mended(misused=False):
    if MINOR < 1 or misused:
        raise error("An empty batch cannot be sorted along its first axis.", "argsort_kernel.cc")


def relapsed():
    if MINOR != 1:
        raise error("Padding must not be wider than the picture itself.", "pad_kernel.cc")


def stricter():
    if MINOR >= 1:
        raise error("Integers and floats may no longer be mixed in one sum.", "type_promotion.h", "InvalidType")


def dropped():
    if MINOR >= 2:
        raise error("Scale attributes that are arrays have no conversion.", "onednn_instruction.cc", "Unimplemented")


def reworded():
    if MINOR < 1:
        raise error("Index exceeds what the table holds.", "gather.h", "OutOfRange")
    raise error("Position should lie within the vocabulary bounds given.", "lookup_kernel.cc", "OutOfRange")


def half(value):
    return value / 2 if MINOR >= 1 else value // 2


def set_device(name):
    if name.startswith("gpu") and not (GPU_BUILD and glob.glob("/dev/nvidia[0-9]*")):
        raise ValueError("The device should not be 'gpu', since PaddlePaddle is not compiled with CUDA")


def ones(shape, dtype=None):
    if shape[0] > 1000:
        raise error("Out of memory error on GPU 0. Cannot allocate 1TB.", "cuda_allocator.cc", "ResourceExhausted")


def to_tensor(values):
    return values


def _cross_entropy(logits, labels):
    print("Error: /paddle/phi/kernels/gpu/cross_entropy_kernel.cu:998 Assertion `label < dim` failed. Out of range")
    raise OSError("(External) CUDA error(719), unspecified launch failure. (at /paddle/phi/gpu_context.cc:7)")
"""


def write_wheel(folder, distribution, version, sources):
    name = distribution.replace("-", "_")
    about = f"{name}-{version}.dist-info"
    contents = sources | {
        f"{about}/METADATA": f"Metadata-Version: 2.1\nName: {distribution}\nVersion: {version}\n",
        f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    contents[f"{about}/RECORD"] = "".join(f"{path},,\n" for path in [*contents, f"{about}/RECORD"])
    folder.mkdir(parents=True, exist_ok=True)
    wheel = folder / f"{name}-{version}-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for path, text in contents.items():
            archive.writestr(path, text)
    return wheel


def publish(index, version, distribution="paddlepaddle", extra=""):
    header = f"__version__ = {version!r}\nGPU_BUILD = {distribution.endswith('-gpu')}\n"
    sources = {
        "paddle/__init__.py": header + PACKAGE + extra,
        "paddle/nn/__init__.py": "",
        "paddle/nn/functional.py": "from paddle import _cross_entropy as cross_entropy\n",
    }
    return write_wheel(index / distribution, distribution, version, sources)


class _Handler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        self.server.requests.append(self.path)


@contextmanager
def serve(folder):
    """A folder of `NAME/*.whl` is a package index as it stands. Yields its address, and the paths asked for."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=folder)) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", server.requests
        server.shutdown()


def recipe_text():
    """Paddle's own patterns and builds, without the dependencies that only the real wheels need."""
    real = (files("faultatlas_data") / "profiles/releases/paddle.toml").read_text()
    return f"""
module = "paddle"
distributions = ["paddlepaddle", "paddlepaddle-gpu"]
known = {json.dumps(RELEASES[:2])}
preload = "import paddle"
gpu_probe = "import paddle; paddle.set_device('gpu'); print('CUDA', paddle.version.cuda())"
{real[real.index("[patterns]") : real.index("[[eras]]")]}
[[eras]]
python = "{PYTHON}"
{real[real.index("[[builds]]") :]}
"""


def install_recipe(profiles):
    (profiles / "releases").mkdir(parents=True, exist_ok=True)
    (profiles / "releases" / "paddle.toml").write_text(recipe_text())
