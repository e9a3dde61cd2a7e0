"""Text in, records out. Nothing here does I/O."""
