# /// repro
# releases = ">=2.0"
# expect = 'not exists?'
# ///
"""Loading weights from a path where there are none."""

import paddle

paddle.load("output/best.pdparams")
