# /// repro
# expect = 'is invalid for input of size'
# ///
"""The new shape holds another number of elements."""

import torch

torch.ones(4, 6).view(5, 5)
