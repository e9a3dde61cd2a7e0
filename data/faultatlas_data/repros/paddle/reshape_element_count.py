# /// repro
# releases = ">=2.0"
# expect = 'capacity'
# ///
"""The new shape holds another number of elements."""

import paddle

paddle.reshape(paddle.ones([4, 6]), [5, 5])
