"""Numbers, times and gaps, as people spell them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import iec_tui
from tests.tables import column, written


def load_cells(cells, delimiter="\t", **options):
    return iec_tui.load(written(f"a{delimiter}b\n" + "".join(f"{cell}{delimiter}7\n" for cell in cells)), **options)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "12"], [1234.5, 12]),
        (["1.234,5", "12"], [1234.5, 12]),
        (["1\xa0234,5", "12,25"], [1234.5, 12.25]),
        (["1'234.5", "1,00,000"], [1234.5, 100000]),
        (["1.234.567", "12"], [1234567, 12]),
        (["−5", "(2.5)", "7-", "+1"], [-5, -2.5, -7, 1]),
        (["1.5D+02", "1e-3", "inf"], [150, 0.001, np.inf]),
        (["$1,200.50", "-$3.00"], [1200.5, -3]),
        (["12%", "7.5 %"], [12, 7.5]),
        (["3", "4.5 m", "5 m"], [3, 4.5, 5]),
        (["1.5 kg", "2.5 kg"], [1.5, 2.5]),
        (["1", "NA", "n/a", "", "NULL", "?", "-", "#N/A", "None"], [1, *[np.nan] * 8]),
    ],
)
def test_numbers_read_as_they_were_meant(cells, values):
    table = load_cells(cells)
    assert_array_equal(column(table, "a"), values)
    assert not table.variable("a").report.unreadable


def test_semicolons_go_with_decimal_commas():
    assert_array_equal(column(iec_tui.load(written("a;b\n1,5;2,5\n3,0;4,25\n")), "a"), [1.5, 3])


def test_a_comma_that_could_be_either_is_named_and_can_be_settled():
    table = load_cells(["1,234", "5,678"])
    assert_array_equal(column(table, "a"), [1234, 5678])
    assert any("--decimal ," in note for note in table.report.notes)
    assert_array_equal(column(load_cells(["1,234", "5,678"], decimal=","), "a"), [1.234, 5.678])


@pytest.mark.parametrize(
    "cell",
    ["2024-01-31 14:30", "2024-01-31T15:30:00+01:00", "2024/01/31 14:30:00", "31/01/2024 14:30", "1/31/2024 2:30 PM",
     "31.01.24 14:30:00", "31 Jan 2024 14:30", "January 31, 2024 14:30"],
)  # fmt: skip
def test_times_read_as_they_were_meant(cell):
    table = load_cells([cell, cell])
    assert table.variable("a").kind == "time"
    assert column(table, "a")[0] == pd.Timestamp("2024-01-31 14:30").timestamp()


def test_dates_that_could_be_either_way_round_are_named_and_can_be_settled():
    cells = ["01/02/2024", "03/04/2024"]
    assert any("--dates mdy" in note for note in load_cells(cells).report.notes)
    assert column(load_cells(cells, dates="mdy"), "a")[0] == pd.Timestamp("2024-01-02").timestamp()


@pytest.mark.parametrize(
    ("cells", "values"), [(["850", "1.200", "64"], [850, 1200, 64]), (["1.250", "2.000", "999"], [1.25, 2, 999])]
)
def test_a_point_between_semicolons_that_could_be_either_is_named(cells, values):
    table = load_cells(cells, ";")
    assert_array_equal(column(table, "a"), values)
    assert any("a point could be read the other way" in note for note in table.report.notes)


def test_one_file_can_settle_anothers_decimal_mark():
    texts = {"one.csv": "a;b\n0,5;1\n", "two.csv": "a;b\n1.100;2\n", "three.csv": "a\tb\n1.100\t2\n"}
    assert_array_equal(
        column(iec_tui.load([written(text, name) for name, text in texts.items()]), "a"), [0.5, 1100, 1.1]
    )


@pytest.mark.parametrize("odd", ["1.2k", "50%"])
def test_a_suffix_that_changes_the_size_is_not_dropped_from_just_some_cells(odd):
    table = load_cells([*map(str, range(900, 930)), odd])
    assert np.isnan(column(table, "a")[-1])
    assert any(f"unreadable as numbers, now gaps: '{odd}'" in note for note in table.report.notes)


def test_one_slip_does_not_turn_decimals_into_thousands(rng):
    cells = [f"{value:.3f}" for value in rng.uniform(1, 9, 180)]
    for table in (load_cells([*cells, '"3,5"'], ","), load_cells([*cells, "3,5"])):
        assert table.facts["a"].high < 9
        assert table.variable("a").report.unreadable == 1
    pd.DataFrame({"a": [1.234, 2.125], "b": ["1,05", "2,5"]}).to_excel("book.xlsx", index=False)
    assert [facts.high for facts in iec_tui.load("book.xlsx").facts.values()] == [2.125, 2.5]


def test_codes_keep_their_spelling():
    ids = [1234567890123456789, 1234567890123456790] * 3
    for table in (load_cells(ids), iec_tui.load(pd.DataFrame({"a": ids}))):
        assert iec_tui.partition(table, "a").names == tuple(map(str, ids[:2]))
    for codes in (("00501", "10001"), ("1.1", "1.10")):
        assert set(iec_tui.partition(load_cells(codes * 3, kinds={"a": "category"}), "a").names) == set(codes)
    assert load_cells(["1.2.3", "2.10.1"] * 3).variable("a").kind == "category"


def test_leading_zeros_survive_however_late_they_come(large):
    table = load_cells(["10001"] * 5000 + ["00501"])
    assert table.variable("a").kind == "number"
    assert iec_tui.partition(table, "a").names == ("00501", "10001")
    assert iec_tui.partition(load_cells(["+1", "0", "-12"]), "a").names == ("-12", "0", "1")


def test_one_column_can_settle_the_order_of_anothers_dates():
    table = iec_tui.load(written("ordered,paid\n01/02/2020,01/13/2020\n03/04/2020,03/14/2020\n"))
    assert column(table, "ordered")[0] == pd.Timestamp("2020-01-02").timestamp()


def test_one_file_can_settle_the_order_of_anothers_dates():
    table = iec_tui.load([written("a,b\n01/02/2020,1\n", "one.csv"), written("a,b\n01/13/2020,1\n", "two.csv")])
    assert column(table, "a")[0] == pd.Timestamp("2020-01-02").timestamp()


def test_a_late_gap_and_a_late_fraction_survive_among_integers():
    cells = np.arange(200_000).astype(object) % 977
    cells[149_999], cells[-1] = "NA", 2.5
    table = load_cells(cells, ",")
    assert (table.variable("a").kind, table.facts["a"].missing, column(table, "a")[-1]) == ("number", 1, 2.5)


@pytest.mark.parametrize(
    ("early", "late", "last"),
    [
        ("3", "2,5", 2.5),
        ("", "word", "word"),
        ("3", "A7", "A7"),
        ("01/02/2024", "01/31/2024", pd.Timestamp("2024-01-31").timestamp()),
    ],
)
def test_the_whole_file_decides_and_not_its_head(large, early, late, last):
    table = load_cells([early] * 5000 + [late] * 5000)
    assert column(table, "a")[-1] == last
    assert not table.variable("a").report.unreadable


def test_unreadable_cells_are_counted_over_the_whole_file(large):
    table = load_cells([*range(5000), "<LOD", *range(3000), "#DIV/0!"])
    assert "a: 2 cells unreadable as numbers, now gaps: '<LOD', '#DIV/0!'" in table.report.notes


def test_words_that_can_be_levels_are_not_gaps():
    assert column(load_cells(["None", "Mild", "NA"]), "a") == ["None", "Mild", None]
    assert column(load_cells(["NA", "EU", "SA"]), "a") == ["NA", "EU", "SA"]
    assert column(load_cells(["1", "2", "1", "other", "2", "1"]), "a")[3] == "other"


@pytest.mark.parametrize(
    ("others", "is_level"),
    [(["EMEA", "APAC", "LATAM"], True), (["Europe", "Asia"], True), (["CL", "MG", "K"], True), (["red", "blue"], False),
     (["YES", "NO"], False), (["M", "F"], False), (["MALE", "FEMALE"], False), (["Europe", "Americas"], False)],
)  # fmt: skip
def test_na_is_a_level_among_abbreviations_like_itself(others, is_level):
    assert column(load_cells(["NA", *others] * 2), "a")[0] == ("NA" if is_level else None)


def test_na_is_a_gap_in_a_file_that_writes_it_among_numbers():
    assert column(iec_tui.load(written("a,b\nNA,1\nJFK,NA\nLAX,2\n")), "a") == [None, "JFK", "LAX"]


def test_na_is_judged_by_the_whole_file(large):
    assert column(load_cells(["Other"] * 3000 + ["NA", "EMEA", "APAC"] * 500), "a")[3000] == "NA"


@pytest.mark.parametrize(
    ("cells", "other", "first"),
    [
        (["1,6", "2", "3,4", "5"], "0.5", "1,6"),
        (["1,6", "2", "1,3,4", *"1234567" * 2], "5", "1,6"),
        (["1,6", "2", "3,4", "5"] * 10, "5", "1,6"),
        (["1,6", "2,05", "3,4", "5"], "0.5", 1.6),
        (["1,5", "2", "3,5", "5"] * 10, "5", 1.5),
    ],
)
def test_a_list_of_answers_is_no_decimal(cells, other, first):
    assert column(iec_tui.load(written(pd.DataFrame({"a": cells, "b": cells, "c": other}))), "a")[0] == first


def test_the_report_says_how_a_column_was_written():
    table = iec_tui.load(written("a,b,c,d\n x,1,2024-01-31 10:00+01,31/01/2024\ny,NA,2024-01-31 11:00+01,31/01/2024\n"))
    a, b, c, d = table.report.columns.values()
    assert (a.respelt, b.gap_cells, c.is_zoned, c.is_literal, d.is_literal) == (
        ((" x", "x"),),
        ("NA",),
        True,
        True,
        False,
    )


def test_a_code_for_missing_is_suspected_but_only_reinterpreted_when_asked(rng):
    cells = np.where(rng.random(300) < 0.1, -200, rng.normal(20, 5, 300).round(1))
    assert load_cells(cells).suspected_codes == {"a": -200}
    assert load_cells(cells).facts["a"].missing == 0
    assert load_cells(cells, missing=-200).facts["a"].missing == (cells == -200).sum()
    assert load_cells(cells, missing="b=-200").facts["a"].missing == 0


def test_the_ends_of_an_ordinary_range_are_not_suspected(rng):
    assert not iec_tui.load(np.c_[rng.integers(100, size=500), rng.integers(-1, 9, size=500)]).suspected_codes
