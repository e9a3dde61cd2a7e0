"""Confirming classes by running their repros."""
