"""Getting a release of a framework installed."""
