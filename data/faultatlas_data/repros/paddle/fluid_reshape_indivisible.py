# /// repro
# releases = "<2.0"
# expect = 'divisible|Invalid shape is given'
# ///
"""A batch whose size does not suit a reshape with -1, which shows only when the program runs."""

import numpy as np
import paddle.fluid as fluid

features = fluid.data("features", [None, 60, None, 40], "float32")
shuffled = fluid.layers.reshape(features, [-1, 2, 30, 40, 40])
batch = np.zeros([6, 60, 30, 40], "float32")
fluid.Executor(fluid.CPUPlace()).run(feed={"features": batch}, fetch_list=[shuffled])
