# /// repro
# releases = ">=2.0"
# expect = 'Type promotion|type promotion'
# ///
"""Arithmetic on an integer and a floating-point tensor, which 3.0 began to refuse."""

import paddle

paddle.ones([3], "int64") * paddle.ones([3], "float32")
