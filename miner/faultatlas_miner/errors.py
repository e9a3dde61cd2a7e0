"""The errors that reach a user as one line."""


class FaultatlasError(Exception):
    """A failure whose message names its cause. The command line exits with 1."""


class UsageError(FaultatlasError):
    """A wrong call. The command line exits with 2."""
