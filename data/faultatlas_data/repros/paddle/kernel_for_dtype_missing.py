# /// repro
# releases = ">=2.0"
# expect = 'is not registered|does not have kernel'
# ///
"""An operator that has no kernel for integers."""

import paddle
import paddle.nn.functional as F

F.softmax(paddle.ones([2, 3], "int64"))
