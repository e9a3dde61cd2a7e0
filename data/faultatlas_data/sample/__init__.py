"""The demo's issues. They are synthetic: invented reports around the output of real Paddle runs."""

from pathlib import Path

REPO = "example/paddle-sample"
ISSUES = Path(__file__).with_name("issues.jsonl.gz")
LABELS = Path(__file__).with_name("labels.csv")
