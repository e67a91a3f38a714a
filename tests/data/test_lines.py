"""Which lines of a file are rows: quotes, empty lines, and what programs write around the names."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import iec_tui
from iec_tui.data.asking import inputs_of, origin_of
from iec_tui.data.load import read_table
from iec_tui.data.reading.options import Reading
from tests.tables import column, written

NAMES = "site,speed,mass\n"
ROWS = "".join(f"{'PQR'[place % 3]},{place}.5,{place % 7}\n" for place in range(12))
BOXED = "".join(f"| {row.replace(',', ' | ')} |\n" for row in ROWS.splitlines())
HEADS = {
    "types": NAMES + "string,float64,int64\n",
    "types in brackets": NAMES + "<chr>,<dbl>,<int>\n",
    "field widths": "# gauge 7\n#\n" + NAMES + "5s,14n,10n\n",
    "units and methods": '"TOA5","mast","CR1000","E4668","Std.32","CPU:a.CR1","9","Day"\n' + NAMES + ",m/s,kg\n,Avg,\n",
    "questions": NAMES + "Where?,How fast did it go?,Its mass\n" + ",".join(['"{""ImportId"":""Q""}"'] * 3) + "\n",
    "descriptions": NAMES + "Name of the site,Speed at noon,Dry mass\n",
    "a survey's second line": NAMES + "Response,Open-Ended Response,Open-Ended Response\n",
    "tags": NAMES + "#loc+name,#indicator,#indicator+num\n",
    "a rule": NAMES + "----,-----,----\n",
    "comments": "# " + NAMES + "# -,m/s,kg\n",
    "units, of which one is 1": NAMES + "UTC,1,kg\n",
    "descriptions and units": NAMES + "Site name,Mean speed,Dry mass\n[-],[m/s],[kg]\n\n",
}


@pytest.mark.parametrize("below", ["", "UTC,m/s,kg\n"])
@pytest.mark.parametrize("names", [["site", "top\nspeed", "mass"], ["site\nname", "speed\nat noon", "dry\nmass"]])
def test_names_that_wrap_make_no_row(names, below):
    table = iec_tui.load(written(",".join(f'"{name}"' for name in names) + "\n" + below + ROWS))
    assert (list(table.variables), table.n_rows) == (names, 12)


@pytest.mark.parametrize("name", HEADS)
def test_lines_between_the_names_and_the_rows_are_neither(name):
    names_at = 1 + next(at for at, line in enumerate(HEADS[name].splitlines()) if "speed" in line)
    for options in ({}, {"header": names_at}):
        table = iec_tui.load(written(HEADS[name] + ROWS), **options)
        assert (list(table.variables), table.n_rows) == (["site", "speed", "mass"], 12)
        assert_array_equal(column(table, "speed")[:2], [0.5, 1.5])


def test_units_that_come_again_where_files_were_joined_are_left_out():
    assert iec_tui.load(written((HEADS["types"] + ROWS) * 2)).n_rows == 24


def test_questions_are_left_out_of_a_table_of_words():
    text = "Q1,Q2\nDo you agree?,Which one?\n" + "Yes,red\nNo,blue\n" * 5
    assert column(iec_tui.load(written(text)), "Q1") == ["Yes", "No"] * 5


@pytest.mark.parametrize("first", ["Ada,absent,absent", "P,broken,lost", "Zed,n.d.,<0.1", "Ada Byron,did not run,"])
def test_a_first_row_of_remarks_is_a_row(first):
    rows = ROWS if first[0] == "P" else "".join(f"{'abcdefghijkl'[at]},{at},1\n" for at in range(12))
    assert iec_tui.load(written(f"{NAMES}{first}\n{rows}")).n_rows == 13


@pytest.mark.parametrize(
    "text",
    [
        " site | speed | mass\n------+-------+-----\n" + ROWS.replace(",", " | ") + "(12 rows)\n",
        "+---+---+\n| site | speed | mass |\n+---+---+\n" + BOXED + "+---+",
        "| site | speed | mass |\n|:--|--:|--:|\n" + BOXED,
        (NAMES + "---- ----- ----\n" + ROWS).replace(",", "   ") + "\n(12 rows affected)\n",
        NAMES + ROWS + ",,\nFigures are provisional,,\nSource: a survey,,\n",
        (NAMES + ROWS).replace(",", "\x01"),
    ],
    ids=["psql", "mysql", "markdown", "sqlcmd", "footnotes", "hive"],
)  # fmt: skip
def test_a_printed_table_loses_its_frame(text):
    table = iec_tui.load(written(text))
    assert (list(table.variables), table.n_rows) == (["site", "speed", "mass"], 12)


@pytest.mark.parametrize("apart", [1, 40])
def test_two_stray_quotes_swallow_no_rows(apart):
    items = [f"item {place}" for place in range(100)]
    items[20], items[20 + apart], items[80] = '"late shift', 'pipe 20"', '"Big" one'
    table = iec_tui.load(written("item\tx\n" + "".join(f"{item}\t{at % 7}\n" for at, item in enumerate(items))))
    assert column(table, "item") == items


@pytest.mark.parametrize(
    ("cell", "meant"),
    [
        (r'"screen 24\", black"', 'screen 24", black'),
        (r'"24\""', '24"'),
        ('"two\nlines, \\"so\\" long"', 'two\nlines, "so" long'),
        (r'"C:\files\"', "C:\\files\\"),
        ('"say "hi" to me, Bo"', 'say "hi" to me, Bo'),
        ('"12 High St\nLeeds, UK"', "12 High St\nLeeds, UK"),
    ],
)
def test_quotes_within_a_cell_are_read_as_they_were_meant(cell, meant):
    table = iec_tui.load(written(f'n,item\n1,"a"\n2,{cell}\n3,"b"\n4,c\n'))
    assert column(table, "item") == ["a", meant, "b", "c"]


def test_an_inch_mark_does_not_move_the_ends_of_later_blocks(large):
    table = iec_tui.load(written('n,note\n1,5" pipe\n' + '2,"one\ntwo, and\n""three"""\n' * 3000))
    assert column(table, "note") == ['5" pipe', *['one\ntwo, and\n"three"'] * 3000]


def test_blank_cells_of_a_single_column_are_gaps():
    assert_array_equal(column(iec_tui.load(written("x\n\n1\n\n3\n\n\n")), "x"), [np.nan, 1, np.nan, 3])
    assert_array_equal(column(iec_tui.load(written(pd.DataFrame({"x": [1, None]}))), "x"), [1, np.nan])


def test_every_line_can_be_kept_as_a_row():
    inputs = inputs_of(written("a,b\n,\n1,2\n,\n1,2,3\n3,4\n5,6\n,\n"))
    table = read_table(origin_of(inputs, Reading(keep_empty=True), None, None, False))
    assert_array_equal(column(table, "a"), [np.nan, 1, np.nan, np.nan, 3, 5, np.nan])


def test_windows_1252_may_be_mostly_accents():
    assert column(iec_tui.load(written(("n,x\n" + "ÉÀéç°±,1\n" * 9).encode("cp1252"))), "n")[0] == "ÉÀéç°±"


def test_a_surveys_choices_join_the_names_of_its_questions():
    rows = "".join(f"{n},2024-01-01,{20 + n},{('Cat', '')[n % 2]},Dog\n" for n in range(12))
    table = iec_tui.load(written("Id,Start,Age,Pets,\n,,Response,Cat,Dog\n" + rows))
    assert (list(table.variables), table.n_rows) == (["Id", "Start", "Age Response", "Pets Cat", "Pets Dog"], 12)
