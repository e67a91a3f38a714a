import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import iec_tui
from iec_tui.exploration import saving
from tests.tables import blob_frame


@pytest.fixture
def iris(app):
    return app(demo="iris").press("tab", "down", "down")


@pytest.fixture
def blobs(app, rng):
    """Three groups that the first panel finds by itself."""
    return app(blob_frame(rng, 600).drop(columns="group"), views="maps").press("tab")


def ranked(user):
    return re.findall(r"^(\S.*?) +([01]\.\d\d) ", user.screen(), re.M)


def tree(user):
    """Each group's number, with its size."""
    return {int(n): int(size) for n, size in re.findall(r"● +(\d+) .*? (\d+) +(?:\w+ly|a slice|\d+%)", user.screen())}


def colours_in_tree(user):
    pairs = [pair for strip in user.strips() for pair in zip(strip, list(strip)[1:])]
    return {
        int(s.text): s.style.color.number
        for pair in pairs
        for s in pair
        if re.fullmatch(r" *\d+ ", s.text) and s.style.bold
    }


def test_tab_ranks_against_the_rest_or_one_other(iris):
    assert "virginica (n = 50) against the rest (n = 100)" in iris.screen()
    assert ranked(iris)[0] == ("petal length", "0.92")
    assert "medians 5.55 vs 2.45" in iris.press("right").words()
    assert ranked(iris.press("a").answer("vers"))[0] == ("petal width", "0.88")
    assert "Generation 0" in iris.press("tab").screen()


def test_the_view_numbers_every_group_and_lights_the_selected_one(iris):
    view = "\n".join(line[46:] for line in iris.lines()[13:22])
    assert sorted(re.findall(r"\d", view)) == ["1", "2", "3"]
    assert iris.colours() == {35, 244}
    y, x = next((y, line.index("1", 46)) for y, line in enumerate(iris.lines()) if y > 12 and "1" in line[46:])
    assert "setosa (n = 50)" in iris.click(x, y).screen()
    assert iris.colours() == {32, 244}


def test_a_wide_screen_adds_a_chart_and_a_narrow_one_cuts_no_words(app):
    user = app(demo="penguins", size=(160, 48)).press("tab")
    assert "Cumulative curves" in user.screen()
    differences = iec_tui.describe(user.run).rankings["Adelie"].differences
    assert all(word in user.resize(80, 24).screen() for d in differences[:5] for word in d.words.split())


def test_tab_describes_clusters_then_the_label_then_the_panels_own_groups(app, rng):
    user = app(blob_frame(rng, 600), label="group")
    assert user.press("m", "tab").screen().startswith("clusters")
    assert user.press("tab", "m", "tab").screen().startswith("group: 3 groups")
    assert user.press("p").answer("this panel").screen().startswith("Panel 1: 3 groups")


def test_more_fewer_and_split_move_through_the_tree_and_slices_are_called_slices(blobs):
    found = tree(blobs)
    assert len(found) == 3 and "slice" not in blobs.screen()
    assert len(tree(blobs.press("+"))) == 4 and blobs.screen().count("a slice") == 2
    assert tree(blobs.press("-")) == found
    halves = tree(blobs.press("s"))
    assert halves[1] + halves[4] == found[1]
    assert len(tree(blobs.press("k").answer("2"))) == 2


def test_one_cloud_is_called_one_cloud_and_can_still_be_sliced(app, rng):
    user = app(rng.normal(size=(400, 3))).press("tab")
    assert "one cloud" in user.words() and not ranked(user)
    assert "2 slices" in user.press("+").lines()[0] and ranked(user)


def test_naming_every_group_takes_its_name_and_one_enter(blobs):
    blobs.press("r", *"one", "enter", *"two", "enter", *"three", "enter")
    assert sorted(blobs.run.snapshot.focused.partitioning.names) == ["one", "three", "two"]
    assert "Name of" not in blobs.screen()
    reopened = iec_tui.reopen(iec_tui.save(blobs.run, "saved.json"), blobs.run.table)
    assert saving.encoded(reopened.snapshot) == saving.encoded(blobs.run.snapshot)
    assert "three" not in blobs.press("u").screen() and "two" in blobs.screen()


def test_groups_go_from_found_to_named_and_exported_by_mouse(blobs):
    blobs.click_on("back").click_on("explain").click_on("● 2", double=True).send(*"mine").click_on("accept")
    blobs.click_on("cancel").click_on("export").click_on("every row").click_on("accept")
    assert "mine" in set(pd.read_csv(next(Path().glob("*-groups.csv")))["iec_partition"])


def test_joining_moves_no_cursor_and_recolours_no_other(iris):
    before = colours_in_tree(iris)
    iris.press("j").answer("setosa")
    assert "virginica (n = 100)" in iris.screen()
    assert colours_in_tree(iris) == {2: before[2], 3: before[3]}
    assert tree(iris.press("u")) == {1: 50, 2: 50, 3: 50}


def test_unassigned_rows_are_a_group_that_can_be_looked_at(iris):
    iris.press("p").answer("cond").answer("row <= 20; row > 120")
    assert "against the rest (n = 30)" in iris.press("home").screen()
    assert "unassigned (n = 100) against the rest (n = 50)" in iris.press("end").screen()
    assert iris.press("w", " ").lines()[2].split()[0] == "21"


def test_the_overview_holds_every_group_against_variables_and_the_outcome(app):
    user = app(demo="penguins").press("tab").command("outcome").answer("body_mass")
    assert re.search(r"Gentoo +124 +5000", user.screen())
    assert re.search(r"Gentoo +124 +5000 +.*47\.3↑", user.press("o").screen())
    assert user.colours() != user.press("down").colours()  # The view below lights the row's group.
    assert "Chinstrap (n = 68)" in user.press("enter").screen()


def test_a_group_can_be_ranked_by_just_what_is_high_in_it(iris):
    assert [name for name, _ in ranked(iris.press("home").command("just what is high"))] == ["sepal width"]


def test_a_rule_is_copied_and_shown_and_works_as_a_condition(iris):
    rule = iris.command("copy").clipboard
    assert rule in iris.words()
    assert re.search(
        r"\(n = (4[5-9]|5[0-5])\) against", iris.press("p").answer("cond").answer(rule).press("home").words()
    )


def test_ranges_and_quantiles_divide_the_rows(iris):
    assert tree(iris.press("p").answer("ranges").answer("row").answer("51")) == {1: 50, 2: 100}
    assert len(tree(iris.press("p").answer("quant").answer("petal l").answer("3"))) == 3


def test_periods_and_odd_rows_divide_the_rows_and_each_odd_row_has_its_reason(app, rng):
    x = rng.normal(size=1000)
    frame = pd.DataFrame({"x": x, "y": x + rng.normal(0, 0.05, 1000), "level": rng.normal(size=1000)})
    frame.loc[600:, "level"] += 5
    frame.loc[76, ["x", "y"]] = (1.5, -1.5)
    user = app(frame).press("p").answer("periods")
    assert "rows 1 to 600" in user.screen() and ranked(user)[0][0] == "level"
    assert "x = row\ny = level" in user.press("z").screen()
    user.press("p").answer("odd rows").press("home", "w")
    assert re.match(r" *77 +[xy] is -?1.5, where rows like it have", user.lines()[2])


def test_finding_no_odd_row_leaves_the_groups_as_they_were(blobs):
    before = tree(blobs)
    assert "No row is odd" in blobs.press("p").answer("odd rows").screen()
    assert tree(blobs) == before


def test_a_typed_number_means_that_group_and_not_one_that_starts_alike(app, rng):
    frame = pd.DataFrame(rng.normal(size=(400, 2)), columns=["x", "y"])
    user = app(frame).press("tab", "k").answer("12").press("end", "a", "1")
    options = re.findall(r"^ (\d+) \S", user.screen(), re.M)
    assert options[0] == "1" and "10" in options


def test_tables_cut_no_number_at_the_edge_of_the_screen(app, rng):
    frame = pd.DataFrame(rng.uniform(11.1, 11.2, (60, 20)).round(3) + 0.0001).add_prefix("v")
    user = app(frame.assign(g=["a", "b"] * 30), label="g").press("tab", "w")
    for width in (77, 80, 83):
        assert all(len(cell) == len("11.1231") for cell in user.resize(width, 24).lines()[2][:-1].split()[1:])


def test_a_mistaken_condition_is_explained_and_stays_to_be_mended(iris):
    assert "There is no column 'rw'" in iris.press("p").answer("cond").answer("rw > 100").words()
    assert "Where: rw > 100" in iris.screen()
    assert tree(iris.press("home", "right", "o", "enter")) == {1: 50, 2: 100}


def test_drilling_explores_just_those_rows_and_what_is_named_there_is_kept(iris):
    assert "inside virginica · 50 rows" in iris.press("d").screen()
    iris.press("tab", "k").answer("2").press("home", "r", *"big", "enter", "escape", "tab")
    assert "Generation 0 · 150 rows" in iris.click_on("come back").screen()
    assert "virginica > big" in iris.press("tab").screen()


def test_charts_mark_d_and_categories_get_bars(app):
    user = app(demo="penguins").press("tab", "right", "enter")
    assert "Cumulative curves" in user.screen() and sum("D" in line for line in user.lines()) > 5
    user.press("enter", "/").answer("island").press("enter")
    assert re.search(r"Torgersen +█+ 34%", user.screen())


def test_a_long_tailed_variable_is_charted_with_ticks_in_the_files_units(app, rng):
    sizes = np.r_[rng.lognormal(np.log(10), 0.3, 600), rng.lognormal(np.log(10_000), 0.3, 300)]
    frame = pd.DataFrame({"size": sizes, "other": rng.normal(size=900), "g": ["a"] * 600 + ["b"] * 300})
    labels = app(frame, label="g").press("tab", "right", "enter").lines()[-3][:40]
    values = [float(label) for label in labels.split()]
    assert len(values) >= 3 and values[0] < 100 and values[-1] > 1000 and values == sorted(values)


def test_rows_come_most_typical_first_or_in_file_order(iris):
    assert float(iris.press("w").lines()[2].split()[1]) == pytest.approx(5.55, abs=0.4)
    assert iris.press(" ").lines()[2].split() == ["101", "6", "2.5", "6.3", "3.3", "virginica"]


def test_rows_show_their_text_first_and_in_full(app, rng):
    sentences = [f"My card number {place} has still not arrived after a week of waiting for it" for place in range(200)]
    frame = blob_frame(rng, 200).assign(vector=list(rng.normal(size=(200, 40))), text=sentences)
    user = app(frame, label="group").press("tab", "w")
    assert user.lines()[1].split()[:2] == ["row", "text"]
    assert re.search(r"text: My card number \d+ has still not arrived after a week of waiting for it", user.words())


def test_the_separating_view_shows_its_accuracy_and_can_join_the_grid(iris):
    assert iris.command("pca").screen().startswith("PCA")
    assert re.search(r"held-out accuracy (8|9)\d%", iris.press("z").command("best separates").screen())
    assert list(iris.press("enter").ratings().values()) == [10]


def test_a_group_can_be_bred_from(iris):
    assert "Generation 1" in iris.command("pull this group").screen()
    assert all("apart" in panel.origin for panel in iris.run.panels)
    assert all("inside" in panel.origin for panel in iris.press("tab").command("look inside").run.panels)


def test_the_ranking_on_screen_and_a_groups_rows_export(iris):
    iris.command("outcome").answer("sepal width")
    iris.press("a").answer("vers").press("e").answer("the ranking").answer("ranking.csv")
    assert pd.read_csv("ranking.csv")["outcome_value"].notna().all()
    assert pd.read_csv("ranking.csv")["distance"].round(2).tolist() == [0.88, 0.86, 0.46, 0.26]
    assert "Wrote 50 rows" in iris.press("e").answer("the rows").answer("part.csv").screen()


def test_an_export_asks_before_it_replaces_a_file_and_keeps_a_mistyped_name(app):
    Path("out.json").write_text("mine")
    user = app(demo="iris").press("e", *"out.json", "enter", "enter")
    assert Path("out.json").read_text() == "mine"
    assert "Export to: out.jsn" in user.press("e").answer("out.jsn").screen()
    user.press("left", "end", "left", "o", "enter").answer("replace")
    assert "iec-tui model" in Path("out.json").read_text()


def test_names_given_to_clusters_stay_with_them_and_are_saved(app):
    user = app(demo="iris").press("m", "k").answer("4").press("tab", "r").answer("Mine").press("escape")
    user.press("home", "j", "enter", "tab")
    iec_tui.export(iec_tui.reopen(iec_tui.save(user.run, "saved.json"), user.run.table), "rows.csv")
    names = np.unique(pd.read_csv("rows.csv")["iec_partition"])
    assert len(names) == 3 and "Mine" in names


def test_dividing_the_rows_in_clusters_mode_shows_the_result(app):
    user = app(demo="iris").press("m", "p").answer("label")
    assert "setosa" in user.lines()[0]
    assert "m returns" in user.words()
