# /// repro
# releases = ">=2.0"
# expect = 'Cannot open file|(?i:not exist|failed to open)'
# ///
"""A predictor for a model whose files are not there."""

from paddle import inference

inference.create_predictor(inference.Config("model/inference.pdmodel", "model/inference.pdiparams"))
