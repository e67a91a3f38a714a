import html
import json
import re
import sys
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_allclose

import iec_tui
from iec_tui import IecError, Partition
from iec_tui.exploration.state import Bookmark
from tests.tables import awkward_frames, blob_frame, written


@pytest.fixture
def frame(rng):
    frame = blob_frame(rng, 2500)
    return frame.assign(c=frame["c"].where(rng.random(2500) > 0.2) + frame["a"])


def explored(source, views="planes", **options):
    return iec_tui.Exploration(iec_tui.load(source, **options), views=views)


def drill_then_cluster(run):
    run.drill(Partition(iec_tui.partition(run.table, "group"), "red"))
    run.set_mode("clusters")


WAYS = {
    "found": lambda run: None,
    "clusters": lambda run: run.set_mode("clusters"),
    "merged levels": lambda run: run.rename(Partition(iec_tui.partition(run.table, "group"), "red"), "blue"),
    "conditions": lambda run: run.use(iec_tui.partition(run.table, where=["c > 1", "\"group\" = 'blue'"])),
    "rows": lambda run: run.use(iec_tui.partition(run.table, cuts=("row", [1200]))),
    "quantiles": lambda run: run.use(iec_tui.partition(run.table, quantiles=("c", 3))),
    "gates": lambda run: run.gate(run.panels[1].projection, [[0, 0], [3, 0], [0, 3]]),
    "inside a partition": drill_then_cluster,
}


@pytest.mark.parametrize("way", WAYS)
def test_export_and_apply_agree_for_every_kind_of_partitioning(large, frame, way):
    run = explored(written(frame))
    WAYS[way](run)
    iec_tui.export(run, "rows.parquet")
    iec_tui.export(run, "model.json")
    iec_tui.apply("model.json", written(frame[frame.columns[::-1]], "new.parquet"), "applied.csv")

    rows, applied = pd.read_parquet("rows.parquet"), pd.read_csv("applied.csv", float_precision="round_trip")
    pd.testing.assert_frame_equal(rows[frame.columns], frame)
    pd.testing.assert_frame_equal(applied[rows.columns], rows)
    assert_allclose(rows[["iec_x", "iec_y"]], run.panels[0].coordinates())
    assert rows["iec_partition"].nunique() > 1


def test_a_maps_model_says_that_it_holds_rows_and_places_a_row_alike_in_any_batch(frame, cli):
    written(frame[:600])
    assert "holds rows" in cli("export", "table.csv", "--views", "maps", "-o", "model.json")[1]
    assert "holds rows" not in cli("export", "table.csv", "--views", "planes", "-o", "plane.json")[1]
    complete = frame.dropna()
    iec_tui.apply("model.json", complete, "all.parquet")
    iec_tui.apply("model.json", complete[::-7], "some.parquet")
    expected = pd.read_parquet("all.parquet")[::-7].reset_index(drop=True)
    pd.testing.assert_frame_equal(pd.read_parquet("some.parquet"), expected)


@pytest.mark.parametrize("no, yes", [(False, True), (0, 1), ("FALSE", "TRUE")])
@pytest.mark.parametrize("name", ["new.csv", "new.parquet"])
def test_apply_knows_true_and_false_however_a_format_spells_them(no, yes, name):
    iec_tui.export(written("paid\nTrue\nFalse\n"), "model.json", label="paid")
    iec_tui.apply("model.json", written(pd.DataFrame({"paid": [no, yes, no]}), name), "rows.parquet")
    assert pd.read_parquet("rows.parquet")["iec_partition"].tolist() == ["False", "True", "False"]


def test_apply_takes_na_for_a_level_if_the_models_data_did():
    iec_tui.export(written("area,x\nNA,1\nEMEA,2\nAPAC,3\n"), "model.json", label="area")
    iec_tui.apply("model.json", written("area,x\nNA,1\nNA,NA\n", "new.csv"), "rows.parquet")
    assert pd.read_parquet("rows.parquet")["iec_partition"].tolist() == ["NA", "NA"]


def test_an_outer_groups_name_exports_all_that_is_inside_it(frame):
    run = explored(frame)
    run.use(iec_tui.partition(run.table, "group"))
    run.drill("red")
    run.use(iec_tui.partition(run.table, cuts=("row", [400])))
    run.come_back()
    iec_tui.export(run, "rows.csv", partition="Red")
    rows = pd.read_csv("rows.csv")
    assert (len(rows), rows["iec_partition"].nunique()) == ((frame["group"] == "red").sum(), 2)


def test_apply_keeps_the_saved_scaling_and_names_missing_columns(frame):
    run = explored(frame)
    iec_tui.export(run, "model.json")
    iec_tui.apply("model.json", frame[frame["group"] == "red"], "red.csv")
    assert_allclose(pd.read_csv("red.csv")[["iec_x", "iec_y"]], run.panels[0].coordinates()[frame["group"] == "red"])
    with pytest.raises(IecError, match="lacks: a, d"):
        iec_tui.apply("model.json", frame.drop(columns=["a", "d"]), "other.csv")


def test_values_leave_as_they_came():
    source = written("zip;big;size;n;note\n007;12345678901234567890;1,50;1;a\n010;2;-200;2;\n020;3;2,25;4;c\n")
    run = explored(source, missing=-200)
    iec_tui.export(run, "rows.csv")
    iec_tui.export(run, "rows.parquet")
    starts = [line.rsplit(",", 3)[0] for line in Path("rows.csv").read_text().splitlines()]
    assert starts == ["zip,big,size,n,note", "007,12345678901234567890,1.5,1,a", "010,2,-200,2,", "020,3,2.25,4,c"]
    first = pq.read_table("rows.parquet").to_pylist()[0]
    assert list(first.values())[:5] == ["007", "12345678901234567890", 1.5, 1, "a"]


def test_units_signs_and_an_earlier_exports_columns_are_kept():
    run = explored(written('share,cost,phone,iec_partition\n5%,"$2,000.00",+4477001,mine\n7%,$3.50,+4477002,too\n'))
    for name, read in (("rows.csv", partial(pd.read_csv, dtype=str)), ("rows.parquet", pd.read_parquet)):
        iec_tui.export(run, name)
        assert read(name).loc[0, ["share", "cost", "phone", "iec_partition_2"]].tolist() == [
            "5%",
            "$2,000.00",
            "+4477001",
            "mine",
        ]


def test_apply_reads_doubtful_numbers_as_the_models_data_was_read():
    run = explored(written("a;b\n1.234;-2,5\n2.500;4,0\n"))
    iec_tui.export(run, "model.json")
    iec_tui.apply("model.json", written("a;b\n2.500;4\n", "new.csv"), "rows.csv")
    assert_allclose(pd.read_csv("rows.csv")[["iec_x", "iec_y"]], run.panels[0].coordinates()[1:])


def test_apply_reads_doubtful_dates_as_the_models_data_was_read():
    run = explored(written("when,a,b\n01/31/2024,1,2\n02/15/2024,3,5\n03/20/2024,4,1\n"))
    run.use(iec_tui.partition(run.table, cuts=("when", ["2024-02-01"])))
    iec_tui.export(run, "model.json")
    iec_tui.apply("model.json", written("when,a,b\n01/05/2024,1,2\n", "new.csv"), "rows.csv")
    assert pd.read_csv("rows.csv")["iec_partition"].tolist() == ["when < 2024-02-01"]


def test_parquet_keeps_leading_zeros_that_come_late(large):
    source = written("zip,a,b\n" + "".join(f"{row:05},{row % 7},{row % 11}\n" for row in range(14_000, 9990, -1)))
    iec_tui.export(explored(source), "rows.parquet")
    assert pd.read_parquet("rows.parquet")["zip"].iloc[-1] == "09991"


@pytest.mark.parametrize(
    "text",
    [
        "-log p,cost,cold,type\n1,-$2.50,-9 °C,+/+\n2,$1.00,4 °C,-/-\n4,-$7.25,-1 °C,+/+\n3,$0.50,2 °C,-/-\n",
        "mass;cost;type\n1.100 kg;0,125 €;A\n950 kg;2,5 €;B\n2.300 kg;-1,75 €;A\n",
    ],
)
def test_an_export_reads_back_as_its_source(text):
    run = explored(written(text), label="type")
    iec_tui.export(run, "model.json")
    iec_tui.export(run, "rows.csv")
    iec_tui.apply("model.json", "rows.csv", "again.csv")
    again = pd.read_csv("again.csv")
    assert "'" not in "".join(again["cost"])
    assert again["iec_partition"].equals(again["iec_partition_2"])
    assert_allclose(again[["iec_x", "iec_y"]], again[["iec_x_2", "iec_y_2"]], atol=1e-6)


def test_a_frame_or_array_is_exported_as_it_was_loaded(frame):
    values, first = frame[["a", "b"]].to_numpy(copy=True), frame["a"][0]
    runs = explored(frame), explored(values)
    frame.loc[:, "a"] = 0.0
    values *= 100
    for place, run in enumerate(runs):
        iec_tui.export(run, f"{place}.parquet")
        assert pd.read_parquet(f"{place}.parquet").iloc[0, 0] == first


def test_categories_of_any_library_go_to_parquet(frame):
    pl.from_pandas(frame).cast({"group": pl.Categorical}).write_ipc("table.arrow")
    for source in ("table.arrow", pl.read_ipc("table.arrow"), frame.assign(bin=pd.cut(frame["a"], 3))):
        iec_tui.export(explored(source), "rows.parquet", overwrite=True)
        assert pd.read_parquet("rows.parquet")["group"].tolist() == frame["group"].tolist()


def test_a_name_stands_for_its_partition_and_one_cut_for_a_list(frame):
    run = explored(frame, label="group")
    assert run.rename("red", "warm").names.count("warm") == 1
    run.drill("warm")
    assert run.table.n_rows == (frame["group"] == "red").sum()
    assert {iec_tui.partition(frame, cuts=("a", cut)).names for cut in (40, "40", [40])} == {("a < 40", "a >= 40")}


def test_parquet_keeps_its_types_and_several_files_keep_their_names(frame):
    typed = frame.astype({"a": "float32", "group": "category"}).assign(n=2**62 + np.arange(2500), when=pd.Timestamp(7))
    iec_tui.export(explored([written(typed, "one.parquet"), written(typed, "two.parquet")]), "rows.parquet")
    rows = pd.read_parquet("rows.parquet")
    pd.testing.assert_frame_equal(rows[typed.columns][:2500], typed)
    assert rows["file"].tolist() == ["one.parquet"] * 2500 + ["two.parquet"] * 2500


def test_only_csv_defuses_formulas_and_only_in_text(frame, cli):
    notes = ["=1+1", "-5", "@x", "+ cmd", 'plain, "quoted"'] * 500
    iec_tui.save(explored(written(frame.assign(note=notes))))
    assert "1,500 text cells" in cli("export", "table.csv", "-o", "rows.csv")[1]
    cli("export", "table.csv", "-o", "rows.parquet")
    assert pd.read_csv("rows.csv")["note"][:5].tolist() == ["'=1+1", "-5", "'@x", "'+ cmd", notes[4]]
    assert pd.read_csv("rows.csv")["a"].min() < 0
    assert pd.read_parquet("rows.parquet")["note"].tolist() == notes


def test_names_are_inert_in_reports_figures_and_markdown(frame):
    hostile = frame.rename(columns={"a": "<script>alert(1)</script>", "b": r"--> $\bad{$ |"}).replace(
        {"red": "<img src=x>"}
    )
    run = explored(hostile, label="group")
    for name in ("report.html", "figure.svg", "ranking.md", "figure.png"):
        iec_tui.export(run, name)
    for text in (Path("report.html").read_text(), Path("ranking.md").read_text(), iec_tui.describe(run)._repr_html_()):
        assert "&lt;script&gt;" in text and not re.search("<script|<img", text)
    assert not [node for node in ElementTree.parse("figure.svg").iter() if node.tag.endswith(("script", "img"))]
    assert Path("figure.png").read_bytes().startswith(b"\x89PNG")


def test_the_report_holds_bookmarks_rules_and_the_command(frame):
    run = explored(written(frame), label="group")
    run.bookmark(Bookmark("three groups", run.panels[1].view))
    iec_tui.export(run, "report.html")
    page = Path("report.html").read_text()
    assert all(part in page for part in ("three groups", "precision", "iec-tui table.csv --label=group"))
    assert "http" not in page.replace("http-equiv", "")


@pytest.mark.parametrize("name", awkward_frames(np.random.default_rng(0)))
def test_awkward_tables_make_figures(name, rng):
    iec_tui.export(explored(awkward_frames(rng)[name]), "figure.svg")
    assert ElementTree.parse("figure.svg").getroot().tag.endswith("svg")


def test_the_report_reproduces_its_partitions_as_it_says(frame, cli):
    run = explored(written(frame))
    run.gate(run.panels[1].projection, [[0, 0], [3, 3]])
    iec_tui.export(run, "report.html")
    iec_tui.export(run, "direct.csv")
    page = Path("report.html").read_text()
    Path("model.json").write_text(html.unescape(re.search("<pre>(.*)</pre>", page)[1]))
    cli(*re.search("<code>iec-tui (apply .*?)</code>", page)[1].split())
    assert Path("rows.csv").read_text() == Path("direct.csv").read_text()


def test_without_matplotlib_the_error_says_how_to_get_it(frame, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(IecError, match=r"\[figures\]"):
        iec_tui.export(explored(frame), "figure.png")
    assert not list(Path().glob("*figure*"))


def test_an_input_is_never_overwritten_and_another_file_only_when_told(frame):
    run = explored(written(frame))
    before = Path("table.csv").read_bytes()
    Path("link.csv").symlink_to("table.csv")
    for name in ("table.csv", "link.csv"):
        with pytest.raises(IecError, match="is an input"):
            iec_tui.export(run, name, overwrite=True)
    with pytest.raises(IecError, match="exists"):
        iec_tui.export(run, written("mine", "other.csv"))
    iec_tui.export(run, "other.csv", overwrite=True)
    assert Path("table.csv").read_bytes() == before
    assert len(pd.read_csv("other.csv")) == len(frame)


def test_a_source_that_changed_is_refused_and_nothing_is_left(frame):
    run = explored(written(frame))
    written(frame[::-1])
    with pytest.raises(IecError, match="has changed"):
        iec_tui.export(run, "rows.csv")
    assert [path.name for path in Path().iterdir()] == ["table.csv"]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda model: model.update(version=99), "newer"),
        (lambda model: model["view"]["axes"].pop(), "damaged"),
        (lambda model: model["view"]["space"].update(helpers=[[99] * 3] * 4), "damaged"),
        (lambda model: model["partitioning"]["rule"].update(type="os.system"), "damaged"),
        (
            lambda model: model["partitioning"]["rule"].update(conditions=["(FROM 'table.csv' SELECT true)"]),
            "cannot use",
        ),
    ],
)
def test_a_strangers_model_can_do_no_harm(frame, damage, cause):
    run = explored(written(frame))
    run.use(iec_tui.partition(run.table, where="a > 0"))
    iec_tui.export(run, "model.json")
    model = json.loads(Path("model.json").read_text())
    damage(model)
    with pytest.raises(IecError, match=cause):
        iec_tui.apply(written(json.dumps(model), "model.json"), "table.csv", "rows.csv")
