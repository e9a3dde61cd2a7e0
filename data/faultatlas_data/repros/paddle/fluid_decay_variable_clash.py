# /// repro
# releases = "<2.0"
# expect = 'has been created before'
# ///
"""Weight decay after the counter of unique names has restarted."""

import paddle.fluid as fluid


def train(name, width):
    x = fluid.data(name, [None, 4], "float32")
    hidden = fluid.layers.fc(x, width, param_attr=name + "_weight", bias_attr=False)
    loss = fluid.layers.mean(hidden)
    optimizer = fluid.optimizer.SGD(0.1, regularization=fluid.regularizer.L2Decay(0.01))
    with fluid.unique_name.guard():
        optimizer.minimize(loss)


train("first", 8)
train("second", 3)
