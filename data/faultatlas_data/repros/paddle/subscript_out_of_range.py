# /// repro
# releases = ">=2.0"
# expect = '(?i)out of bounds|out of range'
# ///
"""A subscript beyond the first dimension."""

import paddle

paddle.ones([3, 2])[3]
