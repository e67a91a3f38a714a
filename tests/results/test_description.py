import csv
import io
import json

import numpy as np
import pandas as pd
import pytest
from rich.cells import cell_len
from rich.console import Console

import iec_tui
from iec_tui.errors import IecError
from iec_tui.plot.inks import Inks
from iec_tui.plot.tables import ranking_rows, timeline
from iec_tui.results.description import description_of


@pytest.fixture
def customers(rng):
    plan = rng.choice(["monthly", "yearly", "two years"], 3000)
    monthly = plan == "monthly"
    ways = ["Electronic check by post", "Credit card (automatic)", "Bank transfer (automatic)", "银行转账"]
    return pd.DataFrame(
        {
            "plan": plan,
            "churn": np.where(rng.random(3000) < np.where(monthly, 0.43, 0.07), "Yes", "No"),
            "paperless": (rng.random(3000) < np.where(monthly, 0.7, 0.4)).astype(int),
            "a long name for the way of paying": np.where(monthly, rng.choice(ways[:2], 3000), rng.choice(ways, 3000)),
            "tenure": rng.gamma(3, np.where(monthly, 4, 14)).round(),
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(900 * monthly, 1000), "D"),
            "noise": rng.normal(size=3000),
        }
    )


def described(frame, **options):
    table = iec_tui.load(frame)
    return description_of(table, iec_tui.partition(table, "plan"), **options)


def printed(renderable, width):
    console = Console(width=width, file=io.StringIO())
    console.print(renderable, crop=False)
    return console.file.getvalue()


def test_categories_and_flags_give_the_share_of_each_level(customers):
    description = described(customers, partition="monthly")
    records = {record["variable"]: record for record in description.records()}
    for column, yes, said in (("churn", "Yes", "Yes "), ("paperless", 1, "")):
        others, own = (customers[column] == yes).groupby(customers.plan == "monthly").mean()
        assert records[column]["levels"][1] == pytest.approx({"level": str(yes), "share": own, "share_other": others})
        assert records[column]["words"] == f"{said}{own:.0%} against {others:.0%}"
    assert records["tenure"]["levels"] == [] and records["paperless"]["median"] == 1
    rows = {row["variable"]: row for row in csv.DictReader(io.StringIO(description.csv().decode()))}
    assert json.loads(rows["churn"]["levels"]) == records["churn"]["levels"]


@pytest.mark.parametrize(
    ("asked", "title", "measure"),
    [
        ("churn", "churn = Yes", lambda rows: (rows.churn == "Yes").mean()),
        ("churn=No", "churn = No", lambda rows: (rows.churn == "No").mean()),
        ("paperless", "paperless", lambda rows: rows.paperless.mean()),
        ("TENURE", "median tenure", lambda rows: rows.tenure.median()),
        ("plan=yearly", "plan = yearly", lambda rows: (rows.plan == "yearly").mean()),
    ],
)
def test_every_group_shows_the_outcomes_rate_or_median(customers, asked, title, measure):
    description = described(customers, outcome=asked)
    assert description.outcome.overall_value == pytest.approx(measure(customers))
    for record in description.records():
        inside = customers.plan == record["partition"]
        expected = (title, measure(customers[inside]), measure(customers[~inside]))
        assert (record["outcome"], record["outcome_value"], record["outcome_value_other"]) == pytest.approx(expected)
    assert f"Outcome: {title}: {description.outcome.words('monthly')} against" in repr(description)


def test_an_outcome_that_is_no_column_or_level_is_refused(customers):
    for asked in ("chum", "churn=Maybe"):
        with pytest.raises(IecError, match=r"chum|Maybe"):
            described(customers, outcome=asked)


def test_high_leaves_out_what_a_group_has_less_of(customers):
    variables = [record["variable"] for record in described(customers, partition="monthly", high=True).records()]
    assert {"churn", "paperless", "joined"} <= set(variables) and "tenure" not in variables


def test_a_group_says_when_it_occurs(customers):
    description = described(customers)
    when = dict(description.about("monthly"))["When"]
    assert when.startswith("100% in 2022-06-") and "2022-09-26" in when
    strip = timeline(description.ranking("monthly"), 60, Inks(depth=0), Inks().group(1)).plain
    assert strip.startswith("2020-01-0") and strip.endswith("2022-09-26") and "░" * 30 in strip


def test_a_group_says_at_which_hours_and_weekdays_it_occurs():
    at = pd.date_range("2024-01-01", periods=24 * 70, freq="h")
    is_open = (at.hour >= 9) & (at.hour < 17) & (at.day_of_week < 5)
    description = described(pd.DataFrame({"at": at, "plan": np.where(is_open, "open", "shut")}))
    assert dict(description.about("open"))["When"].startswith("100% in 09:00 to 17:00, against 12%")
    description = described(pd.DataFrame({"at": at, "plan": np.where(at.day_of_week > 4, "weekend", "week")}))
    assert dict(description.about("weekend"))["When"] == "100% in Saturday to Sunday, against 0%"


@pytest.mark.parametrize("width", [40, 54, 80, 120, 160])
@pytest.mark.parametrize("against", [None, "yearly"])
def test_no_word_is_cut_off_and_no_line_is_too_wide(customers, width, against):
    [ranking] = described(customers, partition="monthly", against=against)
    titles, rows = ranking_rows(ranking, ranking.differences, width, Inks(), Inks().group(1))
    assert max(cell_len(line) for row in (titles, *rows) for line in row.plain.splitlines()) <= width
    for difference, row in zip(ranking.differences, rows):
        assert set(difference.words.split()) <= set(row.plain.split())


def test_thumbnails_name_their_levels_and_take_the_groups_colour(customers):
    [ranking], colour = described(customers, partition="monthly"), Inks().group(3)
    _, [churn, tenure] = ranking_rows(ranking, [ranking.by_name[n] for n in ("churn", "tenure")], 80, Inks(), colour)
    assert churn.plain.rstrip().endswith("No ▅▇ Yes ▄▁")
    assert all(colour in [span.style for span in row.spans] for row in (churn, tenure))


def test_the_groups_end_side_by_side_with_the_outcome(customers):
    lines = printed(described(customers, outcome="churn"), 80).splitlines()
    [row] = [line for line in lines if line.startswith("● monthly")]
    monthly = customers[customers.plan == "monthly"]
    assert row.split()[2:4] == [f"{len(monthly):,}", f"{(monthly.churn == 'Yes').mean():.0%}"]
    assert f"{monthly.tenure.median():.0f}↓" in row.split() and cell_len(row) <= 80


def test_with_nothing_to_divide_there_are_no_records(customers):
    description = described(customers.assign(plan="monthly"), outcome="churn")
    assert (description.records(), description.rules()) == ([], {})
    assert description.notes() == ["Only 'monthly' has any rows, so there is nothing to compare"]


def test_a_long_tail_gets_a_thumbnail_in_logs(rng):
    amounts = rng.lognormal(0, 2, 2000)
    [ranking] = iec_tui.describe(pd.DataFrame({"x": amounts, "g": np.arange(2000) < 700}), "g", partition="true")
    own, others = ranking.by_name["x"].counts
    assert (own + others).tolist() == np.histogram(np.log(amounts), len(own))[0].tolist()
    assert " log" in ranking_rows(ranking, ranking.differences, 80, Inks(), Inks().group(1))[1][0].plain


def test_a_group_that_is_one_stretch_of_the_file_says_so(rng):
    values = rng.normal(size=(400, 2))
    values[100:220] += 12
    description = iec_tui.describe(iec_tui.Exploration(iec_tui.load(values), views="planes"))
    whens = [dict(description.about(name)).get("When") for name in description.names]
    assert whens == [None, "100% in rows 101 to 220, against 0%"]


def test_renaming_keeps_the_counts(customers):
    rankings = described(customers).rankings
    renamed = rankings.renamed(rankings.comparison.partitioning.renamed("monthly", "flighty"))
    assert [d.words for d in renamed["flighty"].differences] == [d.words for d in rankings["monthly"].differences]


def test_users_text_stays_text_in_a_notebook(customers):
    page = described(customers.rename(columns={"tenure": "<img src=x>\x1b"}))._repr_html_()
    assert "&lt;img src=x&gt;\\x1b" in page and "<img" not in page


def test_a_few_rows_that_share_an_hour_are_given_no_time():
    rows = pd.DataFrame({"at": pd.date_range("2024-01-01", periods=480, freq="h"), "x": range(480)})
    rows.to_csv("t.csv", index=False)
    assert "When" not in iec_tui.describe("t.csv", where="x IN (4, 244)", partition="x IN (4, 244)").markdown()
