# /// repro
# releases = ">=2.0"
# expect = 'only supported in static'
# ///
"""A placeholder made without enable_static()."""

import paddle

paddle.static.data("x", [None, 4], "float32")
