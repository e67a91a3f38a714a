import contextlib
import sqlite3

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import iec_tui

ROWS = 400
GROUP = np.repeat(["a", "b"], ROWS // 2)


def test_a_coin_toss_has_no_rule(rng):
    frame = pd.DataFrame(rng.normal(size=(3000, 8))).add_prefix("x")
    assert iec_tui.describe(frame.assign(g=rng.random(3000) < 0.8), "g").rules() == {}


def test_a_real_but_slight_difference_has_no_rule(rng):
    g = rng.random(20_000) < 0.5
    description = iec_tui.describe(pd.DataFrame({"x": rng.normal(size=20_000) + 0.2 * g, "g": g}), "g")
    assert not description.records()[0]["chance"] and description.rules() == {}


def test_a_rule_repeats_neither_the_question_nor_the_outcome(rng):
    x = rng.normal(size=1000)
    late = x + rng.normal(0, 0.3, 1000)
    table = iec_tui.load(pd.DataFrame({"x": x, "late": late, "refund": late > 0.5}))
    description = iec_tui.describe(table, where="late > 0.5", outcome="refund")
    assert description.rules()["late > 0.5"]["sql"].startswith('"x" > 0.')


def with_some(cells, odd):
    """Every tenth cell replaced."""
    return [odd if row % 10 == 0 else cell for row, cell in enumerate(cells)]


NUMBERS = [round(row * 7.3 + 0.5, 1) for row in range(ROWS)]
HOURS = pd.date_range("2024-01-01 05:00", periods=ROWS, freq="h")
CELLS = {
    "padded levels": [" red"] * 150 + ["red"] * 50 + ["blue\xa0"] * 200,
    "NaN": with_some(NUMBERS, "NaN"),
    "infinities": with_some(NUMBERS[:200], "-inf") + with_some(NUMBERS[200:], "inf"),
    "padded numbers": [f" {number} " for number in NUMBERS],
    "endless dates": with_some(HOURS, "infinity"),
    "words for gaps": with_some(NUMBERS, "NA"),
    "declared codes": with_some(NUMBERS, -200),
    "declared codes that are high": with_some(NUMBERS, 9999),
    "gaps as the difference": ["NA", "", "-200", "NaN"] * 50 + NUMBERS[:200],
    "a level that is missing": ["NA", ""] * 100 + ["red", "blue", "green", "pink"] * 50,
    "decimal commas": [str(number).replace(".", ",") for number in NUMBERS],
    "money": [f"${number:,}" for number in NUMBERS],
    "leading zeros": [f"{row // 100:05}" for row in range(ROWS)],
    "yes and no": ["Yes"] * 200 + ["No"] * 200,
    "yes, no and nothing": [""] * 200 + ["Yes", "No"] * 100,
    "times": [time.isoformat() for time in HOURS],
    "zoned times": [time.isoformat() for time in HOURS.tz_localize("Asia/Tokyo")],
    "dates": list(pd.date_range("2024-01-01", periods=ROWS).strftime("%Y-%m-%d")),
}


def check_on_the_file(path, **reading):
    table = iec_tui.load(path, label="g", **reading)
    rules = iec_tui.describe(table).rules()
    assert set(rules) == {"a", "b"}
    with duckdb.connect() as engine:
        engine.execute("SET TimeZone = 'America/Los_Angeles'")
        for name, rule in rules.items():
            counting = f"SELECT count(*), count(*) FILTER (g = '{name}') FROM '{path}' WHERE {rule['sql']}"
            [(matched, hits)] = engine.sql(counting).fetchall()
            assert (hits / matched, hits / 200) == (rule["precision"], rule["recall"]), rule["sql"]
            assert rule["precision"] == 1 and rule["recall"] >= 0.89
            assert (iec_tui.partition(table, where=rule["sql"]).codes(table.sample) == 0).sum() == matched


@pytest.mark.parametrize("case", CELLS)
def test_a_rule_selects_the_counted_rows_from_the_csv_itself(case):
    pd.DataFrame({"g": GROUP, "My value": CELLS[case]}).to_csv("t.csv", index=False)
    check_on_the_file("t.csv", missing=["-200", "9999"])


@pytest.mark.parametrize(
    "cells",
    [
        pa.array(with_some(NUMBERS, np.nan), from_pandas=False),
        pa.array([np.nan, None] * 100 + NUMBERS[:200], pa.float32(), from_pandas=False),
        pa.array(with_some(1.0 * (GROUP == "a"), np.nan), from_pandas=False),
        pa.array(HOURS.tz_localize("Asia/Tokyo")),
        pa.array(1_700_000_000_100_000_000 + 123_457 * np.arange(ROWS), pa.timestamp("ns")),
        pa.array(GROUP == "a"),
        pa.array(["", None] * 100 + ["x", "y"] * 100),
        pa.array(np.r_[np.geomspace(1e-5, 0.0123, 200) / 3, np.full(200, 0.1)], pa.float32()),
        pa.array([{"x y": number} for number in NUMBERS]),
    ],
    ids=lambda cells: str(cells.type),
)
def test_a_rule_selects_the_counted_rows_from_the_parquet_itself(cells):
    pq.write_table(pa.table({"g": GROUP, "v": cells}), "t.parquet", row_group_size=90)
    check_on_the_file("t.parquet")


@pytest.mark.parametrize(
    "cells",
    [HOURS.strftime("%d.%m.%Y %H:%M"), [f"({n})" for n in NUMBERS[:200]] + NUMBERS[200:]],
    ids=["day first", "accountants' negatives"],
)
def test_a_column_that_sql_would_read_otherwise_is_in_no_rule(cells):
    pd.DataFrame({"g": GROUP, "v": cells}).to_csv("t.csv", index=False)
    assert iec_tui.describe("t.csv", "g").rules() == {}


@pytest.mark.parametrize("name", ["", "v", "V"])
def test_a_column_that_sql_cannot_name_is_in_no_rule(name):
    pd.DataFrame(zip(GROUP, [1, 2] * 200, NUMBERS), columns=["g", "v", name]).to_csv("t.csv", index=False)
    description = iec_tui.describe("t.csv", "g")
    assert description.records()[0]["distance"] == 1 and description.rules() == {}


def test_typed_endless_dates_are_gaps_that_rules_and_exports_know():
    day = "CASE i WHEN 0 THEN 'infinity' WHEN 399 THEN '-infinity' ELSE DATE '2024-01-01' + i::INT END"
    duckdb.sql(f"SELECT if(i < 200, 'a', 'b') g, {day} d, d::TIMESTAMP t FROM range(400) r(i)").to_parquet("t.parquet")
    table = iec_tui.load("t.parquet", label="g")
    assert [table.variables[name].facts.missing for name in "dt"] == [2, 2]
    check_on_the_file("t.parquet")
    iec_tui.export(table, "rows.csv")
    assert pd.read_csv("rows.csv").loc[[0, 399], ["d", "t"]].to_numpy().tolist() == [
        ["infinity"] * 2,
        ["-infinity"] * 2,
    ]


@pytest.mark.parametrize("cells", [HOURS - HOURS[0], pd.date_range("2024-01-01", periods=ROWS, freq="3ns")])
def test_typed_durations_and_times_finer_than_a_literal_are_in_no_rule(cells):
    pq.write_table(pa.table({"g": GROUP, "v": cells}), "t.parquet")
    assert iec_tui.describe("t.parquet", "g").rules() == {}


@pytest.mark.parametrize("name", ["index", "values", "user", "Mixed", 'a "b"'])
def test_sqlite_reads_any_name(name):
    frame = pd.DataFrame({"g": GROUP, name: NUMBERS})
    rule = iec_tui.describe(frame, "g").rules()["a"]["sql"]
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("t", database, index=False)
        assert database.execute(f"SELECT g, count(*) FROM t WHERE {rule} GROUP BY g").fetchall() == [("a", 200)]
