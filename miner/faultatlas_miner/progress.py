"""How a long step says where it is and what it meets, without knowing who is watching."""

from collections.abc import Callable

Progress = Callable[[int, int | None], None]
"""Called with the units done so far, and the total when it is known."""


def silent(done: int, total: int | None) -> None:
    """Report to nobody."""


Notify = Callable[[str], None]
"""Is told, in one line, of what a user would otherwise wonder about: an installation, an index that is down."""


def quiet(message: str) -> None:
    """Tell nobody."""
