# /// repro
# releases = ">=2.0"
# expect = '(?i)reduce dim index'
# ///
"""An axis that the tensor does not have."""

import paddle

paddle.sum(paddle.ones([2, 3]), axis=2)
