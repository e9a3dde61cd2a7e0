"""A workspace of every released format opens whole, and can be worked in."""

import json
import sqlite3
import tarfile
from contextlib import closing

import pytest

from faultatlas_miner.store.database import Store, migrations
from tests.stores.contents import FOLDER, contents

SCHEMA = "SELECT sql FROM duckdb_tables() UNION ALL SELECT sql FROM duckdb_views() WHERE NOT internal ORDER BY 1"


@pytest.fixture(params=sorted(migrations()))
def stored(request, workspace):
    """Unpacks the fixture as the workspace, and gives the rows that it had when it was made."""
    with tarfile.open(FOLDER / f"format{request.param}.tar.xz") as archive:
        workspace.home.mkdir()
        for member in archive:
            (workspace.home / member.name).write_bytes(archive.extractfile(member).read())
    return json.loads((workspace.home / "contents.json").read_bytes())


def test_every_row_is_still_there(stored, workspace):
    found = contents(workspace)
    for table, rows in stored.items():
        assert [{column: row[column] for column in rows[0]} for row in found[table]] == rows, table
    assert [table for table, rows in stored.items() if not rows] == ["suspected_regressions"]


def test_it_ends_with_the_schema_of_a_new_store(stored, workspace, tmp_path):
    """This fails when a released migration is edited. Add a new one instead."""
    with workspace.store.read() as old, Store(tmp_path / "new.duckdb").read() as new:
        assert old.execute(SCHEMA).fetchall() == new.execute(SCHEMA).fetchall()


def test_ids_decisions_and_statuses_survive_this_versions_parser_and_classifier(stored, workspace, cli):
    with workspace.store.write() as connection:
        connection.execute(
            "UPDATE parses SET parser = 'old'; UPDATE evidence SET version = 'old'; DELETE FROM refreshed"
        )
    assert cli("classify").status == 0
    classes = {row["class_id"]: row for row in cli("export", "classes").rows}
    assert classes.keys() == {row["class_id"] for row in stored["classes"]}
    for row in stored["class_status"]:
        assert classes[row["class_id"]]["status"] == row["status"]
    assert {"regressed", "intended"} <= {row["status"] for row in classes.values()}
    assert "A person's 名字" in {row["title"] for row in classes.values()}
    assert len(cli("export", "runs").rows) == len(stored["run_log"])
    assert len(cli("bot", "log", "--json", "--limit", "999").rows) == len(stored["bot"])


def test_the_manuals_queries_find_rows(stored, workspace):
    manual = (FOLDER.parents[1] / "docs/store.md").read_text(encoding="utf-8")
    queries = manual.partition("```sql")[2].partition("```")[0].split(";")[:-1]
    with workspace.store.read() as connection:
        assert [bool(connection.execute(query).fetchall()) for query in queries] == [True] * 3


def test_a_newer_bots_file_is_refused(cli, workspace):
    workspace.home.mkdir()
    with closing(sqlite3.connect(workspace.home / "bot.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 1")
    result = cli("bot", "log")
    assert result.status == 1
    assert "newer faultatlas" in result.err
