# /// repro
# releases = ">=2.0"
# expect = 'error dim|width should be equal|dimension of Input.X. must be equal'
# ///
"""The input is wider than the layer expects."""

import paddle

paddle.nn.Linear(8, 2)(paddle.ones([4, 10]))
