"""The generator of the bundled wordings. It is not part of the wheel."""
