# /// repro
# releases = "<2.0"
# expect = 'Cannot get attribute'
# ///
"""An int where an operator has a float attribute. No release that can be installed refuses it."""

import paddle.fluid as fluid

x = fluid.data("x", [None, 4], "float32")
fluid.layers.fc(x, 2, bias_attr=fluid.ParamAttr(initializer=fluid.initializer.Normal(loc=0.0, scale=1)))
fluid.Executor(fluid.CPUPlace()).run(fluid.default_startup_program())
