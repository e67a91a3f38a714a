"""Spreadsheets as people lay them out."""

from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import iec_tui
from iec_tui import IecError
from iec_tui.data.reading.far_cells import without_far_cells
from tests.tables import column

TABLE = [["site", "x"], *([f"s{place % 2}", place] for place in range(6))]


def saved(rows, merged=(), **cells):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for span in merged:
        book.active.merge_cells(span)
    for place, cell in cells.items():
        book.active[place] = cell
    book.save("book.xlsx")
    return "book.xlsx"


def test_a_merged_label_holds_for_each_of_its_rows():
    table = iec_tui.load(saved([["A title"], *TABLE], ["A1:B1", "A3:A5", "A6:A7"], A8=None))
    assert column(table, "site") == ["s0", "s0", "s0", "s1", "s1", None]


def test_the_merged_index_and_names_of_pandas_are_whole(rng):
    index = pd.MultiIndex.from_product([["a", "b"], ["p", "q", "r"]], names=["site", "plot"])
    pd.DataFrame(rng.random((6, 2)), index, ["x", "y"]).to_excel("book.xlsx")
    assert column(iec_tui.load("book.xlsx"), "site") == list("aaabbb")


def test_a_hidden_sheet_is_read_only_when_asked_for():
    book = openpyxl.load_workbook(saved(TABLE[:3]))
    book.active.sheet_state, shown = "hidden", book.create_sheet("shown")
    for row in TABLE:
        shown.append(row)
    book.save("book.xlsx")
    assert [iec_tui.load("book.xlsx", sheet=sheet).n_rows for sheet in (None, 1)] == [6, 2]


@pytest.mark.parametrize("place", ["Z1048576", "XFD1048576", "A1048576", "H40", "B500"])
@pytest.mark.parametrize("cell", ["x", 5])
def test_a_stray_cell_is_left_out(place, cell):
    table = iec_tui.load(saved(TABLE, **{place: cell}))
    assert (list(table.variables), table.n_rows) == (["site", "x"], 6)
    assert any("stray" in note for note in table.report.notes)


def test_a_far_cell_never_reaches_the_reader_that_would_make_room_for_it():
    with Path(saved(TABLE, Z1048576=1)).open("rb") as file:
        content, strays = without_far_cells(file)
    assert (openpyxl.load_workbook(content).active.max_row, strays) == (7, ["Z1048576"])


def test_cells_strewn_too_widely_are_refused():
    with pytest.raises(IecError, match="too far apart"):
        iec_tui.load(saved(TABLE, **{f"ZZ{row}": 1 for row in range(900, 10**5, 900)}))


def test_a_single_column_keeps_its_blanks():
    table = iec_tui.load(saved([[None, "x"], [None, 1], [], [None, 3]]))
    assert_array_equal(column(table, "x"), [1, float("nan"), 3])


def test_times_past_a_day_are_durations():
    book = openpyxl.load_workbook(saved([["n", "x"], [1, 0.5], [2, 1.25], [3, 2]]))
    for cell in book.active["B"][1:]:
        cell.number_format = "h:mm:ss"
    book.save("book.xlsx")
    assert_array_equal(column(iec_tui.load("book.xlsx"), "x"), [43200, 108000, 172800])
