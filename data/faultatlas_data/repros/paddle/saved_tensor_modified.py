# /// repro
# releases = ">=2.0"
# expect = 'inplace operation'
# ///
"""An in-place change to a tensor that the backward pass needs."""

import paddle

x = paddle.to_tensor([1.0, 2.0], stop_gradient=False)
y = x * 2
loss = (y * y).sum()
y.add_(paddle.ones([2]))
loss.backward()
