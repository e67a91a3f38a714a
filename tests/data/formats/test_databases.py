"""SQLite and DuckDB files, and queries over anything."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import iec_tui
from iec_tui import IecError
from iec_tui.compute.watch import Cancelled, Watch, watching
from iec_tui.data.reading.inputs import WhichTable
from tests.data.formats.reading import exported, kinds
from tests.tables import column, written

SHOP = """
    CREATE TABLE orders (id INTEGER PRIMARY KEY, who TEXT, amount DOUBLE, day TEXT);
    INSERT INTO orders VALUES (1, 'ann', 2.5, '2024-01-31'), (2, 'bo', NULL, '2024-02-01'), (3, 'ann', 4, NULL);
    CREATE VIEW big AS SELECT * FROM orders WHERE amount > 3;
"""
PEOPLE = (
    "CREATE TABLE \"our people\" (who TEXT, age INTEGER); INSERT INTO \"our people\" VALUES ('ann', 30), ('bo', 40);"
)


def in_sqlite(script):
    with closing(sqlite3.connect("shop.db")) as database:
        database.executescript(script)


def in_duckdb(script):
    with duckdb.connect("shop.db") as database:
        database.execute(script)


@pytest.fixture(params=[in_sqlite, in_duckdb])
def run(request):
    request.param(SHOP)
    return request.param


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def test_a_lone_table_opens_by_itself_and_several_are_listed(run):
    table = iec_tui.load("shop.db")
    assert_array_equal(column(table, "amount"), [2.5, np.nan, 4])
    assert table.variables["id"].report.role == "key"
    assert exported(table)["who"].to_pylist() == ["ann", "bo", "ann"]
    run(PEOPLE)
    with pytest.raises(WhichTable, match=r"shop\.db holds 3 tables.*--table") as asked:
        iec_tui.load("shop.db")
    assert set(asked.value.tables) == {"orders", "our people", "big"}
    assert [iec_tui.load("shop.db", table=name).n_rows for name in ("Our People", "big")] == [2, 1]


def test_a_query_joins_tables_and_knows_the_chosen_one_as_data(run):
    assert iec_tui.load("shop.db", query="SELECT * FROM data WHERE who = 'ann';").n_rows == 2
    run(PEOPLE)
    query = 'SELECT age, sum(amount) AS spent FROM orders JOIN "our people" USING (who) GROUP BY age ORDER BY age'
    assert exported(iec_tui.load("shop.db", query=query)).to_pydict() == {"age": [30, 40], "spent": [6.5, None]}
    assert iec_tui.load("shop.db", table="our people", query="SELECT * FROM data").n_rows == 2
    with pytest.raises(IecError, match=r"Its tables are .*orders"):
        iec_tui.load("shop.db", query="SELECT * FROM data")


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM orders",
        "SELECT 1; DROP TABLE orders",
        "CREATE TEMP TABLE t AS SELECT 1",
        "ATTACH 'other.db' AS other",
        "VACUUM INTO 'copy.db'",
        "COPY orders TO 'copy.csv'",
        "SELECT * FROM 'private.csv'",
        "SELECT * FROM read_text('private.csv')",
        "SELECT * FROM glob('*')",
        "SELECT load_extension('private.csv')",
    ],
)
def test_a_query_changes_nothing_and_reaches_nothing_else(run, query):
    written("a\n1\n", "private.csv")
    source, before = written("a\n2\n"), files()
    for name in ("shop.db", source):
        with pytest.raises(IecError, match="query"):
            iec_tui.load(name, query=query)
    assert files() == before


def test_a_view_reaches_no_other_file():
    written("a\n1\n", "private.csv")
    in_duckdb("CREATE VIEW leak AS FROM 'private.csv'")
    with pytest.raises(IecError, match="needs no other file"):
        iec_tui.load("shop.db")


def test_sqlite_text_is_interpreted_and_the_rowid_is_exported(large):
    in_sqlite(
        "CREATE TABLE t (x, day, zip TEXT); CREATE INDEX reversed ON t (x DESC, day, zip);"
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)"
        "INSERT INTO t SELECT i, '2024-01-31', '00501' FROM n;"
        "INSERT INTO t VALUES ('', NULL, NULL), ('2.5', NULL, NULL); DELETE FROM t WHERE x = 1"
    )
    table = iec_tui.load("shop.db")
    assert kinds(table)["day"] == "time"
    assert_array_equal(column(table, "x"), [*range(2, 5001), np.nan, 2.5])
    assert exported(table).to_pylist()[0] == {"rowid": 2, "x": 2.0, "day": "2024-01-31", "zip": "00501"}


def test_rows_still_in_sqlites_log_are_read_and_no_file_is_left_behind():
    in_sqlite("PRAGMA journal_mode = WAL;" + SHOP)
    table = iec_tui.load("shop.db")
    assert list(files()) == ["shop.db"]
    with closing(sqlite3.connect("shop.db")) as writer:
        writer.executescript("INSERT INTO orders VALUES (4, 'cy', 1, NULL)")
        assert table.origin.inputs[0].has_changed and iec_tui.load("shop.db").n_rows == 4


def test_duckdb_types_keep_their_meaning():
    in_duckdb(
        "CREATE SCHEMA lab; CREATE TABLE lab.t AS SELECT {'lat': 1.5} AS pos, [1, 2]::FLOAT[2] AS e, 5::HUGEINT AS n,"
        "INTERVAL 90 MINUTE AS took, 'b'::ENUM('a', 'b') AS level, '2024-01-01 09:00:00+09'::TIMESTAMPTZ AS at"
    )
    table = iec_tui.load("shop.db", table="lab.t")
    assert [column(table, name)[0] for name in table.variables] == [1.5, 1, 2, 5, 5400, "b", 1704067200]


def test_a_query_over_text_sees_the_values_that_were_read():
    path = written("id;zip;day;amount\n9007199254740993;00501;31.01.2024;1,5\n5;12345;01.02.2024;-999\n")
    query = "SELECT id, zip, month(day) AS month, amount * 2 AS twice FROM data"
    assert exported(iec_tui.load(path, query=query, missing="amount=-999")).to_pydict() == {
        "id": ["9007199254740993", "5"],
        "zip": ["00501", "12345"],
        "month": [1, 2],
        "twice": [3.0, None],
    }


@pytest.mark.parametrize("name", ["t.parquet", "t.csv"])
def test_transactions_become_customers_as_in_pandas(large, rng, name):
    frame = pd.DataFrame({"who": rng.integers(300, size=9000), "spent": rng.random(9000), "unused": "x"})
    query = "SELECT who, sum(spent) / (SELECT max(spent) FROM data) AS share FROM data GROUP BY who"
    table = iec_tui.load(written(frame, name), query=query)
    expected = frame.groupby("who").spent.sum() / frame.spent.max()
    assert_allclose(column(table, "share"), expected[column(table, "who")])


def test_files_are_joined_by_their_names_and_a_frame_can_be_pivoted():
    orders, people = written("who,x\nann,1\nbo,2\nann,3\n", "orders.csv"), written("who,age\nann,30\n", "People.csv")
    table = iec_tui.load([orders, people], query="SELECT x, age FROM orders JOIN people USING (who) ORDER BY x")
    assert_array_equal([column(table, "x"), column(table, "age")], [[1, 3], [30, 30]])
    assert_array_equal(column(iec_tui.load(pd.read_csv(orders), query="PIVOT data ON who USING sum(x)"), "ann"), [4])


def test_a_query_reaches_into_nested_columns_of_json():
    path = written('{"pos": {"lat": 1.5}, "e": [1, 2]}\n{"pos": {"lat": 2.5}, "e": [3, 4]}\n', "t.jsonl")
    table = iec_tui.load(path, query="SELECT e, pos.lat FROM data WHERE e[1] > 2")
    assert {name: column(table, name)[0] for name in table.variables} == {"e[0]": 3, "e[1]": 4, "lat": 2.5}


def test_a_random_query_gives_the_same_rows_each_time():
    frame, query = pd.DataFrame({"x": range(5000)}), "SELECT x, random() AS r FROM data USING SAMPLE 20"
    first, second = (exported(iec_tui.load(frame, query=query)) for _ in range(2))
    assert first == second and len(first) == 20


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("SELECT amont FROM data", "amount"),
        ("FROM sales", "`data`"),
        ("SELEC 1", "syntax"),
        ("FROM data LIMIT 0", "no rows"),
    ],
)
def test_a_faulty_query_says_what_is_wrong(query, cause):
    with pytest.raises(IecError, match=cause):
        iec_tui.load(pd.DataFrame({"amount": [1], "other": [2]}), query=query)


def test_an_endless_query_can_be_cancelled(run):
    class Impatient(Watch):
        end = time.monotonic() + 0.2
        cancelled = property(lambda self: time.monotonic() > self.end)

    with watching(Impatient()), pytest.raises(Cancelled):
        iec_tui.load(
            "shop.db", query="WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
        )
