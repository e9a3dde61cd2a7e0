"""Failures in, classes out."""
