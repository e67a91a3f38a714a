import multiprocessing
import threading

import numpy as np
import pandas as pd
import pytest

import iec_tui
from iec_tui import IecError
from iec_tui.compute.watch import Cancelled, Watch, watching
from iec_tui.partitions import conditions
from tests.tables import written


@pytest.fixture
def table():
    columns = {
        "X": [1, 2, 3, 4],
        "x": [4.5, np.nan, 2, 1],
        "Sepal.Length": [1, 1, 2, 2],
        "who": ["ann", "bo", None, "cy"],
    }
    return iec_tui.load(pd.DataFrame(columns).assign(when=pd.date_range("2024-01-30", periods=4)))


def codes(table, **way):
    return iec_tui.partition(table, **way).codes(table.pieces[0]()).tolist()


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("X > 2", [1, 1, 0, 0]),
        ("x > 2", [0, -1, 1, 1]),
        ("row <= 1 -- the first", [0, 1, 1, 1]),
        ("X // 2 = 1", [1, 0, 0, 1]),
        ("Sepal.Length = 2", [1, 1, 0, 0]),
        ("upper(WHO) LIKE '%N'", [0, 1, -1, 1]),
        ('"when" >= \'2024-02-01\' AND year("when") = 2024', [1, 1, 0, 0]),
        ("CASE WHEN x IS NULL THEN true ELSE x::INT BETWEEN 1 AND 2 END", [1, 0, 0, 0]),
        (["X > 3", "X > 1"], [-1, 1, 1, 0]),
    ],
)
def test_conditions_divide_the_rows(table, where, expected):
    assert codes(table, where=where) == expected


@pytest.mark.parametrize(
    "where",
    [
        "(SELECT count(*) FROM read_text('secret.txt')) > 0",
        "EXISTS (FROM 'secret.txt')",
        "true FROM 'secret.txt'",
        "true; COPY data TO 'stolen.csv'",
        "true) FROM data --",
        "true UNION SELECT false",
        "getenv('HOME') = ''",
        "current_setting('threads') > 0",
        "random() > 0.5",
        'now() > "when"',
        'current_date > "when"',
        "X > avg(X)",
        "X > lag(X) OVER ()",
        "len(repeat('a', 2000000000)) > 0",
        "COLUMNS(*) > 0",
        "X > $1",
        "who > 3 + 'a'",
        "",
    ],
)
def test_a_condition_can_only_compute_with_one_row(table, where, home):
    (home / "secret.txt").write_text("a\n1\n")
    with pytest.raises(IecError):
        codes(table, where=where)
    assert not (home / "stolen.csv").exists()


def test_a_column_called_row_is_that_column():
    assert codes(iec_tui.load(pd.DataFrame({"row": [9, 1]})), where="row > 5") == [0, 1]


def test_ranges_of_rows_times_and_quantiles(table):
    assert codes(table, cuts=("row", [2, 4])) == [0, 1, 1, 2]
    assert codes(table, cuts=("when", ["2024-02-01"])) == [0, 0, 1, 1]
    assert codes(table, quantiles=("x", 3)) == [2, -1, 1, 0]
    assert iec_tui.partition(table, quantiles=("X", 2)).names == ("X < 3", "X >= 3")


@pytest.mark.parametrize(
    "where",
    [
        "t < '2024-01-02T00:00:00+09:00'",
        "t < TIMESTAMP '2024-01-02 00:00:00+09'",
        "t < '2024-01-02 00:00:00+0900'::TIMESTAMPTZ",
        "t < '2024-01-02 00:00:00 Asia/Tokyo'",
        "t BETWEEN '2024-01-01T00:00+09:00' AND '2024-01-01T14:00:00Z'",
        "t + INTERVAL 1 HOUR <= '2024-01-01 10:00:00-05:00'",
    ],
)
def test_a_times_zone_counts(where):
    times = pd.date_range("2024-01-01", periods=48, freq="h", tz="Asia/Tokyo")
    table = iec_tui.load(written(pd.DataFrame({"t": [time.isoformat() for time in times], "x": range(48)})))
    assert codes(table, where=where) == [0] * 24 + [1] * 24


def test_a_zoned_time_can_be_seen_in_its_own_zone():
    table = iec_tui.load(pd.DataFrame({"t": pd.date_range("2024-01-01 08:00", periods=3, freq="h", tz="Asia/Tokyo")}))
    texts = ["hour(t AT TIME ZONE 'Asia/Tokyo') = 8", "t::TIME = '00:00' AND t = '2024-01-01 09:00+09:00'"]
    assert conditions.conditions_on(texts, table.columns, set(), {"t"}).groups(table.pieces[0]()).tolist() == [0, 1, -1]


def test_text_that_looks_like_a_time_is_compared_as_text():
    table = iec_tui.load(pd.DataFrame({"s": ["2024-01-02T00:00:00+09:00", "soon", "late"]}), kinds={"s": "category"})
    assert codes(table, where="s = '2024-01-02T00:00:00+09:00'") == [0, 1, 1]


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("a / b > 2", [-1, 0, 1, 0]),
        ("NOT (1 + 2 * (a / b) <= 5)", [-1, 0, 1, 0]),
        ("a / b NOT IN (1)", [-1, 0, 1, 0]),
        ("a / b", [-1, 0, 0, 0]),
        ("a % b = 0", [-1, 0, 0, -1]),
        ("sqrt(a - 2) BETWEEN 1 AND 'inf'::DOUBLE", [-1, 0, -1, 0]),
        ("coalesce(a / b, 0) > 2", [1, 0, 1, 0]),
        ("greatest(a / b, 1) > 2", [1, 0, 1, 0]),
        ("CASE WHEN a < 99 THEN a / b END > 2", [-1, 0, 1, 0]),
        ("a / b IS NULL", [0, 1, 1, 1]),
        ("isnan(a / b)", [0, 1, 1, 1]),
    ],
)
def test_a_nan_that_arises_is_null(where, expected):
    assert codes(iec_tui.load(pd.DataFrame({"a": [0, 9, 1, 3], "b": [0, 1, 1, 0]})), where=where) == expected


def test_long_integers_and_far_times_compare_exactly():
    until = np.array(["9999-12-31T23:59:59.999999", "9999-12-31T23:59:59.999998", "NaT"], "datetime64[us]")
    table = iec_tui.load(pd.DataFrame({"n": [2**53 + 1, 2**53, 5], "until": until}))
    assert codes(table, where="n = 9007199254740993") == [0, 1, 1]
    assert codes(table, where="until = '9999-12-31 23:59:59.999999'") == [0, 1, -1]


def test_a_long_sum_works_and_a_longer_one_is_refused(table):
    assert codes(table, where=" + ".join(["X"] * 400) + " > 800") == [1, 1, 0, 0]
    with pytest.raises(IecError, match="too many steps"):
        codes(table, where=" + ".join(["X"] * 5000) + " > 800")


SLOW = "levenshtein(repeat(who, 100000), repeat('xy', 100000)) > 0"


@pytest.mark.parametrize(
    ("where", "limit"),
    [
        ("len(" + "replace(" * 9 + "who" + f", 'n', '{'n' * 30}')" * 9 + ") > 0", "memory"),
        (SLOW, "time"),
        ("CASE " * 40 + "X" + " WHEN 1 THEN 2 WHEN 3 THEN 4 END" * 40, "time|memory"),
    ],
)
def test_a_condition_is_stopped_at_its_limits_and_the_next_one_works(table, monkeypatch, where, limit):
    monkeypatch.setattr(conditions, "_SECONDS", 1.0)
    monkeypatch.setattr(conditions, "_MEMORY", 2**28)
    with pytest.raises(IecError, match=f"too much ({limit})"):
        codes(table, where=where)
    assert codes(table, where="X > 2") == [1, 1, 0, 0]


def test_a_slow_condition_can_be_cancelled(table):
    watch = Watch()
    threading.Timer(0.2, setattr, (watch, "cancelled", True)).start()
    with watching(watch), pytest.raises(Cancelled):
        codes(table, where=SLOW)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_can_use_conditions_and_dates_after_its_parent():
    def work():
        table = iec_tui.load("table.csv")
        assert iec_tui.describe(table, where="day > '2024-01-20'").records()[0]["n"] == 55

    written("day,x\n" + "".join(f"{day}/01/2024,{day * 3}\n" for day in range(1, 32)) * 5)
    work()
    child = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0
