"""What commands show: data on standard output, progress on standard error."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

from faultatlas_miner.progress import Progress
from faultatlas_miner.text import printable


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr)


def to_json(row: object) -> str:
    text = json.dumps(row, ensure_ascii=False, default=_timestamp)
    # Readers that split on every Unicode line break would cut a row at these.
    return text if text.isascii() else re.sub("[\x80-\x9f\u2028\u2029]", lambda c: f"\\u{ord(c[0]):04x}", text)


def print_json(row: object) -> None:
    print(to_json(row))


def _timestamp(value: datetime) -> str:
    return f"{value.isoformat()}Z"


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(*headers, box=None, pad_edge=False)
    for column in table.columns[:-1]:
        column.no_wrap = True
    table.columns[-1].overflow = "fold"
    for row in rows:
        table.add_row(*(Text(printable(value)) for value in row))
    Console(width=None if sys.stdout.isatty() else 240).print(table)


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    columns = (progress.TextColumn(f"{label:<9}"), progress.BarColumn(), progress.MofNCompleteColumn())
    with progress.Progress(*columns, progress.TimeElapsedColumn(), console=Console(stderr=True)) as bars:
        task = bars.add_task(label, total=None)
        yield lambda done, total: bars.update(task, completed=done, total=total)
        bars.update(task, total=bars.tasks[0].completed)
