# /// repro
# releases = ">=2.0"
# expect = 'type of data we are trying to retrieve|(?i:data ?type|dtype)'
# ///
"""NumPy's default float64 fed to float32 weights."""

import numpy as np
import paddle

paddle.nn.Linear(4, 2)(paddle.to_tensor(np.ones([3, 4])))
