# /// repro
# expect = 'device-side assert'
# gpu = true
# ///
"""A label beyond the number of classes, which only the kernel notices."""

import torch

labels = torch.tensor([1, 2, 3, 1000], device="cuda")
print(torch.nn.functional.cross_entropy(torch.ones(4, 10, device="cuda"), labels).item())
