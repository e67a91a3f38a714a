"""Dates, times of day and durations, as programs write them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import iec_tui
from tests.tables import column, written


def load_named(name, cells, **options):
    return iec_tui.load(written(f"{name}\tb\n" + "".join(f"{cell}\t7\n" for cell in cells)), **options)


def seconds(*times):
    return [pd.Timestamp(time).timestamp() for time in times]


@pytest.mark.parametrize(
    "cell",
    ["2024-07-31 15:30 BST", "2024-07-31 07:30:00 PDT", "31.07.2024 16:30 CEST", "7/31/2024 10:30 AM EDT",
     "2024-07-31 16:30:00 +0200 CEST", "2024/07/31 3:30:00 PM GMT+1", "2024-07-31 20:00:00+05:30", "2024-07-31T14:30Z",
     "2024-07-31 16:30:00 Europe/Paris", "2024-07-31 14:30:00,000", "Wed, 31 Jul 2024 14:30:00 GMT",
     "31/Jul/2024:07:30:00 -0700", "Wed Jul 31 07:30:00 PDT 2024", "7/31/2024, 2:30:00\u202fPM", "31JUL2024:14:30:00",
     "Wed Jul 31 2024 15:30:00 GMT+0100 (British Summer Time)", "31-JUL-24 02.30.00.000000000 PM"],
)  # fmt: skip
def test_a_time_is_the_same_moment_however_it_is_written(cell):
    assert_array_equal(column(load_named("a", [cell] * 2), "a"), seconds("2024-07-31 14:30") * 2)


def test_each_cell_has_its_own_zone_and_a_shared_abbreviation_is_named():
    table = load_named("a", ["2024-03-30 10:00 GMT", "2024-03-31 10:00 BST", "", "2024-03-31 10:00"])
    assert_array_equal(
        column(table, "a")[[0, 1, 3]], seconds("2024-03-30 10:00", "2024-03-31 9:00", "2024-03-31 10:00")
    )
    assert "BST taken as British time in a" in table.report.notes


@pytest.mark.parametrize(
    ("name", "cells", "kind", "values"),
    [
        ("a", ["1:02:03", "39:00:07", "-0:00:30", "0"], "number", [3723, 140407, -30, 0]),
        ("duration", ["0:10:00", "1:00:00"], "number", [600, 3600]),
        ("lapTime", ["1:23.5", "1:20.25"], "number", [83.5, 80.25]),
        ("a", ["59:10", "1:02:03"], "number", [3550, 3723]),
        ("hours", ["37:30", "8:00"], "number", [135000, 28800]),
        ("a", ["0 days 01:00:00", "2 days, 0:00:01", "-1 days +23:00:00"], "number", [3600, 172801, -3600]),
        ("Elapsed", ["00:01:00", "1-00:00:05"], "number", [60, 86405]),
        ("a", ["PT1H30M", "1h 2m 3s", "45s"], "number", [5400, 3723, 45]),
        ("finish", ["3:10:00", "2:30:00", "4:00:00", "3:00:00"], "number", [11400, 9000, 14400, 10800]),
        ("a", ["00:10:00", "00:20:00", "00:30:00", "00:40:00"], "time", [600, 1200, 1800, 2400]),
        ("a", ["01:00", "13:30", "24:00"], "time", [3600, 48600, 86400]),
        ("a", ["12:05 AM", "12:05 pm", "1:00:30 PM"], "time", [300, 43500, 46830]),
        ("a", ["10:00 BST", "00:30 CEST"], "time", [32400, 81000]),
        ("a", ["18.00.00", "9.30.00"], "time", [64800, 34200]),
    ],
)
def test_durations_are_seconds_and_times_of_day_are_times(name, cells, kind, values):
    table = load_named(name, cells)
    assert table.variable(name).kind == kind
    assert_array_equal(column(table, name), values)


@pytest.mark.parametrize(
    ("name", "cells"),
    [("a", ["1.2.10", "1.3.11"]), ("a", ["2.10.1", "3.11.12"]), ("app_version", ["10.11.12", "10.12.10"]),
     ("a", ["1.10.10", "2.11.12"]), ("a", ["10.15.10", "11.12.13"]), ("version", ["1.1", "1.10"]),
     ("a", ["5m", "10m"])],
)  # fmt: skip
def test_versions_and_distances_are_no_times(name, cells):
    assert column(load_named(name, cells * 3), name) == cells * 3


@pytest.mark.parametrize(
    ("cells", "second"),
    [
        ([f"{month}/1/2020" for month in range(1, 13)], "2020-02-01"),
        ([f"{month:02}/05/{year}" for year in (2020, 2021) for month in range(1, 13)], "2020-02-05"),
        ([f"01/{month:02}/2020" for month in range(1, 13)], "2020-02-01"),
        ([f"{day:02}/03/2020" for day in range(1, 13)], "2020-03-02"),
        ([f"01.{month:02}.20" for month in range(1, 13)], "2020-02-01"),
    ],
)
def test_one_day_of_each_month_is_not_taken_for_twelve_days(cells, second):
    assert column(load_named("a", cells), "a")[1:2] == seconds(second)


def test_months_are_noticed_past_the_first_block(large):
    table = load_named("a", [f"{month}/1/2020" for month in range(1, 5) for _ in range(1500)])
    assert column(table, "a")[-1:] == seconds("2020-04-01")


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_numbers_under_a_name_that_says_time_are_times(suffix):
    times = pd.to_datetime(["2023-12-31 23:00", "2024-01-01 01:00", "2024-02-29 12:30"]).as_unit("ms")
    counts = times.astype("int64")
    frame = pd.DataFrame(
        {
            "sale_date": times.strftime("%Y%m%d").astype(int),
            "TIMESTAMP_START": times.strftime("%Y%m%d%H%M").astype(int),
            "createdAt": counts,
            "eventtime": counts,
            "Order Date": (times - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1),
            "ts": counts / 1000,
            "time": counts * 10**6,
            "account": times.strftime("%Y%m%d").astype(int),
            "response_time": counts,
            "date": [20231231, 20240101, 20241301],
        }
    )
    table = iec_tui.load(written(frame, f"table.{suffix}"))
    assert [variable.kind for variable in table.variables.values()] == ["time"] * 7 + ["number"] * 3
    assert_array_equal(column(table, "sale_date"), seconds(*times.normalize()))
    for name in frame.columns[1:7]:
        assert_array_equal(column(table, name), seconds(*times))
    assert column(iec_tui.load(f"table.{suffix}", kinds={"sale_date": "number"}), "sale_date")[0] == 20231231


@pytest.mark.parametrize("nothing", ["infinity", "-infinity", "0000-00-00"])
@pytest.mark.parametrize("day", ["2024-01-31", "31/01/2024", "20240131"])
def test_what_databases_write_for_no_date_is_a_gap(day, nothing):
    table = load_named("date", [day, nothing, nothing])
    assert_array_equal(column(table, "date"), [*seconds("2024-01-31"), np.nan, np.nan])
    assert f"'{nothing}' taken as a gap in date" in table.report.notes


@pytest.mark.parametrize("start", ["2024-01-31 10:00:00.000000", "1706695200000000"])
def test_nanoseconds_written_as_text_stay_apart(start):
    [piece] = load_named("time", [f"{start}{count:03}" for count in (1, 2, 900)]).pieces
    assert_array_equal(np.rint(piece().since("time", 1706695200) * 1e9), [1, 2, 900])
