# /// repro
# releases = ">=2.0"
# expect = '(?i)second time|retain_graph|is not initialized'
# ///
"""A second backward pass through a graph that the first one freed."""

import paddle

x = paddle.to_tensor([1.0, 2.0], stop_gradient=False)
loss = (x * x).sum()
loss.backward()
loss.backward()
