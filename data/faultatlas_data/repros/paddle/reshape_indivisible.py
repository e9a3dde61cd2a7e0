# /// repro
# releases = ">=2.0"
# expect = 'divisible|divid'
# ///
"""The known sizes of the new shape do not divide the number of elements."""

import paddle

paddle.reshape(paddle.ones([6, 60, 30, 40]), [-1, 2, 30, 40, 40])
