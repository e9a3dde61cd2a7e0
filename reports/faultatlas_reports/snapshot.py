"""Reading a snapshot, as the tracker stood at the end of a week."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb
import pyarrow.parquet as pq

from faultatlas_miner.store.rows import Row, select
from faultatlas_reports.weeks import Week

if TYPE_CHECKING:
    import pandas as pd


class Snapshot:
    """The tables beside a report, without what was reported after `week`: by default, the latest week with issues."""

    def __init__(self, folder: Path | str, week: Week | None = None) -> None:
        self._connection = duckdb.connect()
        for file in Path(folder).glob("*.parquet"):
            # Opened here because DuckDB would read `[` or `*` in the folder's name as a pattern.
            with file.open("rb") as stream:
                self._connection.from_arrow(pq.read_table(stream)).create(file.stem)
        latest = self.value("SELECT max(created_at) FROM issues")
        self.week = week or (Week.of(latest) if latest else None)
        """None when no issue has a date."""
        self.last_issue_at = latest
        if self.week:
            self.rows("DELETE FROM issues WHERE created_at >= ?", self.week.end)
            self.rows(
                "DELETE FROM sightings WHERE seen_at >= ? OR issue NOT IN (SELECT issue FROM issues)", self.week.end
            )
        for table in ("classes", "runs", "repros"):
            self.rows(f"DELETE FROM {table} WHERE class_id NOT IN (SELECT class_id FROM sightings)")

    def frame(self, query: str) -> "pd.DataFrame":
        """The result of a DuckDB query, such as `FROM issues`."""
        return self._connection.execute(query).df()

    def rows(self, query: str, *parameters: object) -> list[Row]:
        return select(self._connection, query, *parameters)

    def value(self, query: str, *parameters: object) -> Any:
        [(value,)] = self._connection.execute(query, parameters).fetchall()
        return value
