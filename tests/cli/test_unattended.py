"""`describe` and `export` with no exploration, and which way of dividing the rows comes first."""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score

import iec_tui
from iec_tui.exploration import division
from tests.tables import blob_frame, written


@pytest.fixture
def frame(rng):
    frame = blob_frame(rng)
    written(frame)
    return frame


@pytest.fixture
def no_search(monkeypatch):
    monkeypatch.setattr(division, "Exploration", None)


@pytest.fixture
def described(cli):
    def sizes(*words):
        records = json.loads(cli("describe", "table.csv", *words, "--format", "json")[0])
        return {record["partition"]: record["n"] for record in records}

    return sizes


@pytest.fixture
def exported(cli):
    def rows(*words):
        cli("export", "table.csv", *words, "-o", "rows.csv", "--force")
        return pd.read_csv("rows.csv")

    return rows


def test_with_nothing_said_the_groups_are_found_and_the_same_everywhere(frame, described, exported):
    written(frame.drop(columns="group"))
    rows, panel = exported(), iec_tui.Exploration(iec_tui.load("table.csv")).panels[0]
    assert adjusted_rand_score(frame["group"], rows["iec_partition"]) > 0.85
    assert rows["iec_partition"].value_counts().to_dict() == described()
    assert rows["iec_partition"].tolist() == [panel.partitioning.names[code] for code in panel.labels()]
    assert not Path("state").exists()


def test_a_number_of_groups_cuts_the_tree_even_where_there_is_a_label(frame, described, exported):
    names = iec_tui.partition(iec_tui.load("table.csv"), groups=2).names
    assert len(names) == 2 and set(described("--groups", 2)) == set(names)
    assert exported("--groups", 2, "--partition", 2)["iec_partition"].unique().tolist() == [names[1]]
    assert len(iec_tui.partition(iec_tui.load(demo="iris"), groups=2).names) == 2


def test_a_label_needs_no_search_and_is_shown_on_the_principal_plane(frame, exported, no_search):
    rows, values = exported("--label", "GROUP"), frame[["a", "b", "c", "d"]]
    assert rows["iec_partition"].equals(rows["group"])
    first = PCA(1).fit_transform((values - values.mean()) / values.std())[:, 0]
    assert abs(np.corrcoef(first, rows["iec_x"])[0, 1]) > 0.99


def test_a_table_with_nothing_to_draw_is_exported_and_its_model_applied(cli, exported, no_search):
    written("x\n1\n5\n2\n7\n")
    assert exported("--where", "x > 3").to_dict("list") == {"x": [1, 5, 2, 7], "iec_partition": ["rest", "x > 3"] * 2}
    cli("export", "table.csv", "--where", "x > 3", "-o", "model.json")
    cli("apply", "model.json", "table.csv", "-o", "applied.csv")
    assert Path("applied.csv").read_text() == Path("rows.csv").read_text()
    cli("export", "table.csv", "--where", "x > 3", "-o", "report.html")
    assert "x &gt; 3" in Path("report.html").read_text()
    assert "two variables" in cli("export", "table.csv", "--where", "x > 3", "-o", "figure.png", fails=True)[1]


def test_a_flag_comes_before_the_saved_exploration_which_lends_its_view(frame, described, exported):
    run = iec_tui.Exploration(iec_tui.load("table.csv"), views="planes")
    run.use(iec_tui.partition(run.table, where="a > 0"))
    run.focus(3)
    iec_tui.save(run)
    assert set(described()) == set(exported()["iec_partition"]) == {"a > 0", "rest"}
    rows = exported("--label", "group")
    assert rows["iec_partition"].equals(rows["group"])
    assert_allclose(rows[["iec_x", "iec_y"]], run.panels[3].coordinates())
    assert "rest" not in described("--new")
    written(frame[::-1])
    assert exported("--label", "group")["iec_partition"].tolist() == frame["group"][::-1].tolist()


def test_an_export_from_inside_a_drill_names_every_row(frame, exported):
    run = iec_tui.Exploration(iec_tui.load("table.csv", label="group"), views="planes")
    run.drill("red")
    run.use(iec_tui.partition(run.table, where="d > 0"))
    iec_tui.save(run)
    inner = np.where(frame["d"] > 0, "red > d > 0", "red > rest")
    assert exported()["iec_partition"].tolist() == np.where(frame["group"] == "red", inner, frame["group"]).tolist()
    assert len(exported("--partition", "rest")) == ((frame["group"] == "red") & (frame["d"] <= 0)).sum()
    assert set(exported("--where", "a > 0")["iec_partition"]) == {"a > 0", "rest"}


@pytest.mark.parametrize("way", [[], ["--periods", "row"], ["--odd"]])
def test_where_there_is_nothing_to_divide_it_says_so_and_succeeds(rng, cli, exported, way):
    written(pd.DataFrame(rng.normal(size=(1000, 4)), columns=list("abcd")))
    out, err = cli("describe", "table.csv", *way, "--format", "json")
    assert (json.loads(out), bool(err)) == ([], True)
    assert exported(*way)["iec_partition"].value_counts().tolist() == [1000]


def test_periods_come_in_order_of_time(rng, cli, described, no_search):
    shift = np.repeat([0, 6, -6], [300, 100, 200])[:, None]
    written(pd.DataFrame(rng.normal(size=(600, 3)) + shift, columns=list("abc")))
    assert list(described("--periods", "ROW").values()) == [300, 100, 200]
    cli("export", "table.csv", "--periods", "row", "-o", "figure.svg")
    assert "rows 301 to 400" in Path("figure.svg").read_text()


def test_odd_rows_leave_with_their_reasons_and_so_do_new_ones(rng, cli, exported, no_search):
    frame = pd.DataFrame(rng.normal(size=(2000, 1)) + rng.normal(size=(2000, 3)) / 20, columns=list("abc"))
    frame.loc[7] = [1, 1, -1]
    written(frame)
    rows = exported("--odd")
    assert rows.index[rows["iec_partition"] == "odd"].tolist() == rows["iec_reason"].dropna().index.tolist() == [7]
    assert rows["iec_reason"][7].startswith("c is -1")
    cli("export", "table.csv", "--odd", "-o", "model.json")
    cli("apply", "model.json", "table.csv", "-o", "applied.csv")
    assert Path("applied.csv").read_text() == Path("rows.csv").read_text()


def test_an_outcome_and_high_reach_the_rankings(frame, cli):
    written(frame.assign(left=np.where((frame["group"] == "red") & (frame.index % 2 == 0), "yes", "no")))
    rate = (frame.index[frame["group"] == "red"] % 2 == 0).mean()
    words = ["table.csv", "--label", "group", "--outcome", "LEFT", "--exclude", "left"]
    assert f"{rate:.0%}" in cli("describe", *words)[0]
    for flags, has_low in (([], True), (["--high"], False)):
        records = json.loads(cli("describe", *words, *flags, "--format", "json")[0])
        directions = {record["direction"] for record in records}
        assert "high" in directions and ("low" in directions) == has_low


@pytest.mark.parametrize("name", ["rows.csv", "rows.parquet", "model.json", "ranking.md"])
def test_the_export_of_a_private_file_is_private(frame, cli, name):
    usual = os.umask(0o022)
    try:
        for mode in (0o644, 0o600):
            Path("table.csv").chmod(mode)
            cli("export", "table.csv", "--label", "group", "-o", name, "--force")
            assert Path(name).stat().st_mode & 0o777 == mode
    finally:
        os.umask(usual)


def test_apply_gives_a_row_for_every_row(frame, cli):
    cli("export", "table.csv", "--label", "group", "-o", "model.json")
    new = "group,a,b,c,d\nred,1,2,3,4\n,,,,\nblue,2,2,2,2\ngreen,4,1,1,5\nTotal,7,5,6,11\n,,,,\n"
    cli("apply", "model.json", written(new, "new.csv"), "-o", "rows.csv")
    assert pd.read_csv("rows.csv")["iec_partition"].fillna("").tolist() == ["red", "", "blue", "green", "", ""]
    cli("export", "table.csv", "--views", "planes", "-o", "found.json")
    cli("apply", "found.json", "new.csv", "-o", "rows.parquet")
    gaps = pd.read_parquet("rows.parquet")[["iec_x", "iec_partition"]].isna()
    assert gaps.sum(axis=1).tolist() == [0, 2, 0, 0, 0, 2]
