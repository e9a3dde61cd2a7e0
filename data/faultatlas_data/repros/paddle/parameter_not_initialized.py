# /// repro
# releases = ">=2.0"
# expect = 'holds no memory|not initialized|holder|should not be null'
# ///
"""A static program that is run before its startup program has given the parameters values."""

import paddle

paddle.enable_static()
weight = paddle.static.create_parameter([2, 2], "float32")
paddle.static.Executor().run(fetch_list=[paddle.matmul(weight, weight)])
