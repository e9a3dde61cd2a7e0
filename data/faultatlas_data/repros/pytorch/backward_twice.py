# /// repro
# expect = 'a second time'
# ///
"""A second backward pass through a graph that the first one freed."""

import torch

x = torch.ones(2, requires_grad=True)
loss = (x * x).sum()
loss.backward()
loss.backward()
