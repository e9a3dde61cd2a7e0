# /// repro
# releases = "<2.0"
# expect = 'the clone predicts otherwise'
# issue_says = "clone program的结果和original program的结果"
# ///
"""Predicting with the training program and then with its clone gives two results.

This is no bug: the training program takes one more optimizer step whenever it is run.
"""

import numpy as np
import paddle.fluid as fluid

x = fluid.data("x", [None, 3], "float32")
prediction = fluid.layers.fc(x, 1)
fluid.optimizer.Adam(0.1).minimize(fluid.layers.mean(prediction))
training = fluid.default_main_program()
clone = training.clone(for_test=True)

executor = fluid.Executor(fluid.CPUPlace())
executor.run(fluid.default_startup_program())
feed = {"x": np.ones([2, 3], "float32")}
[first] = executor.run(training, feed=feed, fetch_list=[prediction])
[second] = executor.run(clone, feed=feed, fetch_list=[prediction])
assert np.allclose(first, second), "the clone predicts otherwise"
