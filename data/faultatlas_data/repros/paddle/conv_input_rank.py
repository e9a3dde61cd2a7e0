# /// repro
# releases = ">=2.0"
# expect = '4-?D'
# ///
"""An image without its batch dimension."""

import paddle

paddle.nn.Conv2D(3, 8, 3)(paddle.ones([3, 16, 16]))
