# /// repro
# expect = '(?i)out of memory'
# gpu = true
# ///
"""A tensor of 1 TiB, more than any card has."""

import torch

torch.ones(1 << 19, 1 << 19, device="cuda")
