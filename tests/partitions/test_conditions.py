import numpy as np
import pandas as pd
import pytest

import iec_tui
from iec_tui import IecError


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
