"""One table of rules per family of tools. None of them knows about damage."""
