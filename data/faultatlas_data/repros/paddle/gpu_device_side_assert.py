# /// repro
# releases = ">=2.0"
# expect = 'Assertion .* failed|CUDA error\(71[09]\)'
# gpu = true
# ///
"""A label beyond the number of classes, which only the kernel notices."""

import paddle
import paddle.nn.functional as F

paddle.set_device("gpu")
loss = F.cross_entropy(paddle.ones([4, 10]), paddle.to_tensor([1, 2, 3, 1000]))
print(loss.numpy())
