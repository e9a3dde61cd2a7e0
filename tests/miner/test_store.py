import os
import threading

import duckdb
import pytest

from faultatlas_miner.errors import FaultatlasError
from faultatlas_miner.store import database
from faultatlas_miner.store.database import Store


def count(store):
    with store.read() as connection:
        return connection.execute("SELECT count(*) FROM redirects").fetchall()[0][0]


def add(store):
    with store.write() as connection:
        connection.execute("INSERT INTO redirects VALUES ('a', 'b')")


def test_a_failed_write_stores_nothing(tmp_path):
    store = Store(tmp_path / "s.duckdb")
    with pytest.raises(KeyError), store.write() as connection:
        connection.execute("INSERT INTO redirects VALUES ('a', 'b')")
        raise KeyError
    assert count(store) == 0


def test_writers_take_turns(tmp_path):
    store = Store(tmp_path / "s.duckdb")
    threads = [threading.Thread(target=add, args=[store]) for _ in range(6)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert count(store) == 6


def test_a_migration_keeps_the_rows_and_an_older_program_refuses_the_result(tmp_path, monkeypatch):
    store, steps = Store(tmp_path / "s.duckdb"), database.migrations()
    add(store)
    with monkeypatch.context() as newer:
        newer.setattr(database, "migrations", lambda: steps | {max(steps) + 1: ["ALTER TABLE redirects ADD note TEXT"]})
        with store.read() as connection:
            assert connection.execute("FROM redirects").fetchall() == [("a", "b", None)]
    with pytest.raises(FaultatlasError, match="upgrade"):
        count(store)


def test_a_file_that_is_no_store(tmp_path):
    (tmp_path / "s.duckdb").write_text("notes" * 9000)
    with pytest.raises(FaultatlasError, match="cannot use the store"):
        count(Store(tmp_path / "s.duckdb"))


@pytest.mark.parametrize("log", ["disable", "enable"], ids=["with a write-ahead log", "closed"])
def test_a_newer_store_is_left_as_it_is(log, tmp_path):
    store = Store(tmp_path / "s.duckdb")
    add(store)
    with duckdb.connect(store.path) as connection:
        connection.execute(f"INSERT INTO store_format VALUES (99); PRAGMA {log}_checkpoint_on_shutdown")
    before = {file.name: file.read_bytes() for file in tmp_path.iterdir()}
    assert ("s.duckdb.wal" in before) == (log == "disable")
    with pytest.raises(FaultatlasError, match=r"has store format 99, .* upgrade it"):
        add(store)
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_a_folder_whose_name_duckdb_cannot_take(tmp_path):
    with pytest.raises(FaultatlasError, match="needs a path in UTF-8"):
        count(Store(tmp_path / os.fsdecode(b"\xb6") / "s.duckdb"))


@pytest.mark.parametrize(("message", "raised"), [("Query interrupted", KeyboardInterrupt), ("other", RuntimeError)])
def test_what_duckdb_makes_of_ctrl_c_becomes_an_interrupt_again(tmp_path, message, raised):
    with pytest.raises(raised), Store(tmp_path / "s.duckdb").read():
        raise RuntimeError(message)
