# /// repro
# releases = ">=2.0"
# expect = '(?i)out of memory'
# gpu = true
# ///
"""A tensor of 1 TiB, more than any card has."""

import paddle

paddle.set_device("gpu")
paddle.ones([1 << 19, 1 << 19], "float32")
paddle.device.synchronize()
