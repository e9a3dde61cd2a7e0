# /// repro
# expect = 'must match the size'
# ///
"""Two shapes that cannot be broadcast."""

import torch

torch.ones(4, 3) + torch.ones(4, 5)
