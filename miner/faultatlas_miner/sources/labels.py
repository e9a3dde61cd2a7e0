"""A file that says which issues are the same failure."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from faultatlas_miner.errors import FaultatlasError
from faultatlas_miner.sources.csv_rows import csv_rows
from faultatlas_miner.sources.json_rows import json_rows
from faultatlas_miner.sources.opening import READ_ERRORS, codec_for, describe_error, open_text, suffix_of
from faultatlas_miner.sources.rows import RowError, field_name, to_issue


def read_labels(path: Path, column: str, encoding: str, issue_keys: Collection[str]) -> dict[str, str]:
    """The label of each issue that has one. A row needs `number`, and `repo` where that is not enough."""
    by_number = defaultdict(list)
    for key in issue_keys:
        by_number[key.rpartition("#")[2]].append(key)
    name, labels, line = field_name(column), {}, 1
    try:
        with open_text(path, codec_for(encoding)) as file:
            for line, row in csv_rows(file, name) if suffix_of(path) in (".csv", ".tsv") else json_rows(file):  # noqa: B007
                if isinstance(row, RowError):
                    raise row
                if name not in row:
                    raise RowError(f"no `{column}`; --column names the field that holds the label")
                issue = to_issue({**row, "body": ""}, "", None)
                if issue.number is None:
                    raise RowError("no `number`")
                keys = [key for key in by_number[str(issue.number)] if not issue.repo or key == issue.key]
                if len(keys) != 1:
                    raise RowError(
                        f"number {issue.number} is in several repositories; add `repo`"
                        if keys
                        else f"issue {issue.number} has not been imported"
                    )
                if label := " ".join(str("" if row[name] is None else row[name]).split()):
                    labels[keys[0]] = label
    except READ_ERRORS as error:
        raise FaultatlasError(f"{path}:{line}: {describe_error(error, encoding)}") from error
    return labels
