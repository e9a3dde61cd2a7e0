# /// repro
# releases = ">=2.0"
# expect = '(?i)channels'
# ///
"""The image has other channels than the filter."""

import paddle

paddle.nn.Conv2D(3, 8, 3)(paddle.ones([2, 1, 16, 16]))
