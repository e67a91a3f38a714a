"""Rows that sum up the others go, and rows that only sound as if they did stay."""

import numpy as np
import pandas as pd
import pytest

import iec_tui
from tests.tables import column, written


def sales(rng, rows=24, groups=4):
    frame = pd.DataFrame({"firm": [f"f{place % 97}" for place in range(rows)], "units": rng.integers(1, 90, rows)})
    frame = frame.assign(revenue=rng.lognormal(4, 1, rows).round(1), change=rng.normal(0, 2, rows).round(1))
    return frame, [frame.iloc[places] for places in np.array_split(range(rows), groups)]


def summed(part, heading, how="sum"):
    return pd.DataFrame([{"firm": heading, **part.drop(columns="firm").agg(how).round(3)}])


def test_a_firm_named_total_stays(rng):
    for trial in range(40):
        frame = sales(rng, rng.integers(3, 12), 1)[0].drop(columns="units")
        frame.loc[(0, len(frame) - 1)[trial % 2], "firm"] = "Total"
        assert iec_tui.load(written(frame)).n_rows == len(frame)


LAYOUTS = {
    "subtotals": lambda whole, parts: [
        *(rows for at, part in enumerate(parts) for rows in (part, summed(part, f"group {at} Total"))),
        summed(whole, "Grand Total"),
    ],
    "above each group": lambda whole, parts: [
        summed(whole, "Total"),
        *(rows for part in parts for rows in (summed(part, "Subtotal"), part)),
    ],
    "nested": lambda whole, parts: [
        rows
        for a, b in (parts[:2], parts[2:])
        for rows in (a, summed(a, "Total"), b, summed(b, "Total"), summed(pd.concat([a, b]), "Total for the year"))
    ],
    "in another script": lambda whole, _: [whole, summed(whole, "合计")],
    "averages": lambda whole, parts: [
        *(rows for at, part in enumerate(parts) for rows in (part, summed(part, f"group {at} Average", "mean"))),
        summed(whole, "Grand Average", "mean"),
    ],
    "statistics": lambda whole, _: [whole, *(summed(whole, how, how) for how in ("count", "mean", "std", "max"))],
    "with a rate": lambda whole, _: [whole, summed(whole, "TOTAL:").assign(change=0.1, units=45)],
}


@pytest.mark.parametrize("rows", [24, 2000])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_rows_that_sum_up_go_at_any_size(large, rng, layout, rows):
    whole, parts = sales(rng, rows)
    path = written(saved := pd.concat(LAYOUTS[layout](whole, parts)))
    table = iec_tui.load(path, cache=False)
    assert column(table, "firm") == list(whole.firm)
    assert any("--keep-totals" in note for note in table.report.notes)
    assert iec_tui.load(path, keep_totals=True, cache=False).n_rows == len(saved)


def test_subtotals_with_no_name_go_and_other_rows_with_none_stay(rng):
    whole, parts = sales(rng)
    unnamed = [rows for part in parts for rows in (part, summed(part, ""))]
    assert column(iec_tui.load(written(pd.concat([*unnamed, summed(whole, "Total")]))), "firm") == list(whole.firm)
    whole.loc[[2, 9, 15], "firm"] = ""
    assert iec_tui.load(written(pd.concat([whole, summed(whole, "Total")]))).n_rows == len(whole)


@pytest.mark.parametrize("heading", ["Total", "Mean"])
def test_a_closing_row_that_is_not_borne_out_stays_in_a_large_file(large, rng, heading):
    whole = sales(rng, 2000)[0]
    path = written(pd.concat([whole, summed(whole, heading).assign(units=10**6, revenue=10**6)]))
    assert iec_tui.load(path).n_rows == 2001


def test_a_firm_named_total_counts_towards_the_real_totals(rng):
    whole, parts = sales(rng)
    whole.loc[8, "firm"] = "Total"
    parts = [whole.loc[part.index] for part in parts]
    assert column(iec_tui.load(written(pd.concat(LAYOUTS["subtotals"](whole, parts)))), "firm") == list(whole.firm)


def test_a_level_named_total_is_not_thinned_by_chance(large, rng):
    frame = pd.DataFrame({"firm": ["BP", "Shell", "Total"] * 1500, "spills": rng.integers(1, 6, 4500)})
    assert iec_tui.load(written(frame)).n_rows == 4500
