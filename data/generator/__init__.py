"""Makes the demo's sample: `python -m data.generator`, from the root of a checkout."""
