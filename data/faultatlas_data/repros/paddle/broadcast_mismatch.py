# /// repro
# releases = ">=2.0"
# expect = 'Broadcast dimension mismatch'
# ///
"""Two shapes that cannot be broadcast."""

import paddle

paddle.add(paddle.ones([4, 3]), paddle.ones([4, 5]))
