# /// repro
# releases = "<2.0"
# expect = 'learning rate variable is create outside'
# ///
"""An optimizer whose decaying learning rate was made under another program."""

import paddle.fluid as fluid

optimizer = fluid.optimizer.SGD(fluid.layers.exponential_decay(0.1, decay_steps=100, decay_rate=0.5))
with fluid.program_guard(fluid.Program(), fluid.Program()):
    x = fluid.data("x", [None, 4], "float32")
    optimizer.minimize(fluid.layers.mean(fluid.layers.fc(x, 1)))
