"""How a long step says where it is, without knowing who is watching."""

from collections.abc import Callable

Progress = Callable[[int, int | None], None]
"""Called with the units done so far, and the total when it is known."""


def silent(done: int, total: int | None) -> None:
    """Report to nobody."""
