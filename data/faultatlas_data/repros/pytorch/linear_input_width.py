# /// repro
# expect = 'shapes cannot be multiplied'
# ///
"""The input is wider than the layer expects."""

import torch

torch.nn.Linear(8, 2)(torch.ones(4, 10))
