# /// repro
# # 3.1.0 replaces the error of an arithmetic operator with "unsupported operand type(s)".
# releases = ">=2.0,!=3.1.0"
# expect = 'Type promotion|type promotion'
# ///
"""Arithmetic on an integer and a floating-point tensor, which 3.0 began to refuse."""

import paddle

paddle.ones([3], "int64") * paddle.ones([3], "float32")
