"""The catalogue of mistakes, as scripts for one release."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

CATALOGUE = Path(__file__).with_name("paddle.toml")

_IMPORTS = {
    "paddle": "import numpy as np\nimport paddle\nimport paddle.nn as nn\nimport paddle.nn.functional as F\n",
    "fluid": "import numpy as np\nimport paddle.fluid as fluid\nimport paddle.fluid.layers as L\n",
}
_TENSORS = """
def T(*shape, dtype="float32"):
    return make(np.full(shape, 0.5).astype(dtype))
def V(values):
    return make(np.array(values, "int64"))
def G(*shape):
    tensor = T(*shape)
    tensor.stop_gradient = False
    return tensor
"""
_STATIC = """
feed, start, out = {{}}, True, None
def make(array):
    name = "x%d" % len(feed)
    feed[name] = array
    return {static}.data(name, list(array.shape), str(array.dtype))
{code}
executor = {static}.Executor({static}.cpu_places()[0])
if start:
    executor.run({static}.default_startup_program())
executor.run(feed=feed, fetch_list=[] if out is None else out)
"""
_MODES = {
    ("paddle", "dynamic"): "make = paddle.to_tensor\n{code}\n",
    ("paddle", "static"): "paddle.enable_static()" + _STATIC,
    ("fluid", "dynamic"): "make = fluid.dygraph.to_variable\nwith fluid.dygraph.guard(fluid.CPUPlace()):\n    {code}\n",
    ("fluid", "static"): _STATIC,
}


class Trial(NamedTuple):
    mistake: str
    kind: str
    mode: str
    code: str


def trials(release: str) -> Iterator[Trial]:
    api = "fluid" if release.startswith("1.") else "paddle"
    catalogue = tomllib.loads(CATALOGUE.read_text(encoding="utf-8"))["mistakes"]
    for mistake, entry in catalogue.items():
        for mode in [entry["mode"]] if "mode" in entry else ["dynamic", "static"]:
            for call in entry.get(api, ()):
                code = call if call.startswith(("out = ", "y = ")) else f"out = {call}"
                body = _MODES[api, mode].format(code=code, static="fluid" if api == "fluid" else "paddle.static")
                yield Trial(mistake, entry["kind"], mode, _IMPORTS[api] + _TENSORS + body)
