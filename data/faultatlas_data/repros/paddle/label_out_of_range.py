# /// repro
# releases = ">=2.0"
# expect = '(?i)label'
# ///
"""A label beyond the number of classes."""

import paddle
import paddle.nn.functional as F

F.cross_entropy(paddle.ones([2, 10]), paddle.to_tensor([3, 10]))
