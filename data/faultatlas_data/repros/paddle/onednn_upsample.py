# /// repro
# releases = ">=2.6"
# expect = 'ConvertPirAttribute2RuntimeAttribute'
# ///
"""Inference with oneDNN on a convolution followed by scaling up, which 3.3.0 broke."""

from pathlib import Path

import numpy as np
import paddle
from paddle import inference, nn

model = nn.Sequential(nn.Conv2D(1, 2, 1), nn.Upsample(scale_factor=2))
model.eval()
paddle.jit.save(model, "net", input_spec=[paddle.static.InputSpec([1, 1, None, None], name="image")])

config = inference.Config("net.json" if Path("net.json").exists() else "net.pdmodel", "net.pdiparams")
config.enable_mkldnn()
predictor = inference.create_predictor(config)
predictor.get_input_handle("image").copy_from_cpu(np.zeros([1, 1, 6, 6], "float32"))
predictor.run()
