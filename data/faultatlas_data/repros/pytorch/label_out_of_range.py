# /// repro
# expect = 'out of bounds'
# ///
"""A label beyond the number of classes."""

import torch

torch.nn.functional.cross_entropy(torch.ones(2, 10), torch.tensor([3, 10]))
