import re
from pathlib import Path

import pandas as pd
import pytest

import iec_tui
from tests.tables import blob_frame


@pytest.fixture
def iris(app):
    return app(demo="iris").press("tab", "right", "right")


def ranked(user):
    return re.findall(r"^(\S.*?) +([01]\.\d\d) ", user.screen(), re.M)


def test_tab_ranks_against_the_rest_or_one_other(iris):
    assert "virginica (n = 50) against the rest (n = 100)" in iris.screen()
    assert ranked(iris)[0] == ("petal length", "0.92")
    assert "medians 5.55 vs 2.45" in iris.words()
    assert ranked(iris.press("a").answer("vers"))[0] == ("petal width", "0.88")
    assert re.search(r"min virginica +versicolor +max", iris.screen())
    assert "Generation 0" in iris.press("tab").screen()


def test_tab_describes_clusters_then_the_label_then_clumps_and_p_moves_between(app, rng):
    frame = blob_frame(rng)
    assert app(frame, label="group").press("m", "tab").screen().startswith("clusters")
    assert app(frame, label="group").press("tab").screen().startswith("group")
    user = app(frame).press("right", "tab")
    assert re.findall(r"● (clump \d)", user.screen()) == ["clump 1", "clump 2", "clump 3"]
    assert "blue (n =" in user.press("p").answer("column group").screen()


def test_the_overview_has_sizes_words_and_rules(iris):
    words = iris.press("o").words()
    assert "virginica 50 rows, 33.3% petal length high (above 4.7)" in words
    assert '"petal length" <= 2 (precision 100%, recall 100%)' in words


def test_a_rule_is_copied_and_shown_and_works_as_a_condition(iris):
    assert iris.press("c").clipboard in iris.screen()
    assert "(n = 48) against the rest" in iris.press("p").answer("cond").answer(iris.clipboard).screen()


def test_ranges_and_quantiles_divide_the_rows(iris):
    assert "row < 51 (n = 50)" in iris.press("p").answer("ranges").answer("row").answer("51").screen()
    assert iris.press("p").answer("quant").answer("petal l").answer("3").screen().count("●") == 3


def test_a_mistaken_condition_is_explained(iris):
    assert "There is no column 'sepl'" in iris.press("p").answer("cond").answer("sepl > 1").words()


def test_renaming_and_merging_are_undone_one_at_a_time(iris):
    iris.press("r").answer("big").press("j").answer("versi")
    assert "versicolor (n = 100)" in iris.screen()
    assert "● big" in iris.press("u").screen()
    assert "● virginica" in iris.press("u").screen()


def test_drilling_explores_just_those_rows_and_both_histories_are_kept(iris):
    assert "inside virginica · 50 rows" in iris.press("d").screen()
    inner = iris.press("1", "enter").pictures()
    assert "Generation 0 · 150 rows" in iris.press("backspace").screen()
    assert iris.press("tab", "left", "d").pictures() == inner


def test_charts_mark_d_and_categories_get_bars(app):
    user = app(demo="penguins").press("tab", "enter")
    assert "Cumulative curves" in user.screen() and sum("D" in line for line in user.lines()) > 5
    user.press("enter", "/").answer("island").press("enter")
    assert re.search(r"Torgersen +█+ 34\.2%", user.screen())


def test_rows_come_in_file_order_or_most_typical_first(iris):
    assert iris.press("w").lines()[2].split() == ["101", "6", "2.5", "6.3", "3.3", "virginica"]
    assert iris.press("pagedown").lines()[2].split()[0] == "121"
    assert float(iris.press("t").lines()[2].split()[1]) == pytest.approx(5.55, abs=0.4)


def test_the_separating_view_shows_its_accuracy_and_can_join_the_grid(iris):
    assert iris.press("z").screen().startswith("PCA")
    assert re.search(r"held-out accuracy (8|9)\d%, chance 50%", iris.press("z", "s").screen())
    assert iris.press("enter").ratings() == {9: 10}


def test_a_partition_can_be_bred_from(iris):
    assert iris.press("b").answer("pull").screen().count("apart") == 9
    assert iris.press("tab", "b").answer("look").screen().count("inside") == 9


def test_the_ranking_on_screen_and_a_partitions_rows_export(iris):
    iris.press("a").answer("vers").press("e").answer("the ranking").answer("ranking.csv")
    assert pd.read_csv("ranking.csv")["distance"].round(2).tolist() == [0.88, 0.86, 0.46, 0.26]
    assert "Wrote 50 rows" in iris.press("e").answer("the rows").answer("part.csv").screen()


def test_an_export_asks_before_it_replaces_a_file(app):
    Path("out.json").write_text("mine")
    user = app(demo="iris").press("e").answer("out.json").press("enter")
    assert Path("out.json").read_text() == "mine"
    user.press("e").answer("out.json").answer("replace")
    assert "iec-tui model" in Path("out.json").read_text()


def test_names_given_to_clusters_stay_with_them_and_are_saved(app):
    user = app(demo="iris").press("m", "k").answer("4").press("tab", "r").answer("Mine")
    user.press("right", "j", "enter", "tab")
    assert "Mine" in user.lines()[0]
    resumed = iec_tui.reopen(iec_tui.save(user.run, "saved.json"), user.run.table)
    iec_tui.export(resumed, "rows.csv")
    assert set(pd.read_csv("rows.csv")["iec_partition"]) == {"Mine", "cluster 3", "cluster 4"}
    assert "Mine" not in user.press("u", "u").lines()[0]


def test_dividing_the_rows_in_clusters_mode_shows_the_result(app):
    user = app(demo="iris").press("m", "p").answer("label")
    assert "setosa" in user.lines()[0]
    assert "m returns" in user.words()


def test_commands_say_when_the_exploration_was_left_inside_a_partition(app, cli):
    iec_tui.save(app(demo="iris").press("tab", "d").run)
    assert "inside setosa (50 of 150 rows)" in cli("export", "--demo", "iris", "-o", "rows.csv")[1]
    assert "inside setosa" in cli("describe", "--demo", "iris", fails=True)[1]
