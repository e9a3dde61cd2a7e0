# /// repro
# releases = ">=2.0"
# expect = 'dimension of input|shape of input'
# ///
"""The inputs differ in a dimension that is not joined."""

import paddle

paddle.concat([paddle.ones([2, 3]), paddle.ones([2, 4])], axis=0)
