# /// repro
# expect = '''No module named 'paddle.fluid''''
# ///
"""Code for the fluid API, which 2.6 removed."""

import paddle.fluid as fluid

print(fluid.CPUPlace())
