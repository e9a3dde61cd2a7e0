# /// repro
# releases = ">=2.0"
# expect = 'should not be None in dygraph'
# ///
"""An optimizer made in dynamic mode without its parameters."""

import paddle

paddle.optimizer.Adam(learning_rate=0.001)
