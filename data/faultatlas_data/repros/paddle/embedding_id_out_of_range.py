# /// repro
# releases = ">=2.0"
# expect = '(?i)variable value \(input\)'
# ///
"""An id beyond the vocabulary."""

import paddle

paddle.nn.Embedding(100, 8)(paddle.to_tensor([7, 100]))
