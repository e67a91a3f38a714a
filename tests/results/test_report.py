import re
from html import unescape
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import iec_tui
from iec_tui.exploration.requested_views import plane_of_columns
from iec_tui.plot.scatter import Scatter
from iec_tui.results.figure import write_figure
from iec_tui.results.raster import Raster, labels_for
from tests.tables import blob_frame, written


def words_of(path, pattern="(.*)"):
    """The text that a browser shows in the first part of a page to match."""
    part = re.search(pattern, Path(path).read_text(), re.DOTALL)[1]
    return " ".join(unescape(re.sub(r"<style>.*?</style>|<[^>]*>", " ", part, flags=re.DOTALL)).split())


def opening(path="report.html"):
    return words_of(path, '<p class="opening">(.*?)</p>')


def draw(frame, label, path):
    table = iec_tui.load(written(frame))
    scatter = Scatter.coloured(plane_of_columns(table, *frame.columns[:2]), iec_tui.partition(table, label))
    with Path(path).open("wb") as file:
        write_figure(table, scatter, path[-3:], file)


@pytest.fixture
def frame(rng):
    frame = blob_frame(rng, 600)
    return frame.assign(left=np.where(rng.random(600) < np.where(frame.group == "red", 0.6, 0.1), "Yes", "No"))


def test_the_report_opens_with_findings_then_a_picture_then_the_table(frame, cli):
    cli("export", written(frame), "--label", "group", "--outcome", "left", "-o", "report.html")
    rates = (frame.left == "Yes").groupby(frame.group).mean()
    assert opening().startswith("The 600 rows are divided by group into 3 groups. They differ most in ")
    assert f"from {rates.red:.0%} in “red” down to {rates.min():.0%} in “{rates.idxmin()}”" in opening()
    page = Path("report.html").read_text()
    assert page.index('"opening"') < page.index("<figure>") < page.index('"overview"') < page.index('"ranking"')
    assert {"red", "green", "blue"} <= set(words_of("report.html", "<figure>(.*?)</figure>").split())
    red = frame[frame.group == "red"]
    assert f"red {len(red)} {len(red) / 600:.0%} {rates.red:.0%}" in words_of("report.html", '"overview">(.*?)</table>')


def test_a_report_of_a_map_says_how_clear_its_groups_are_and_holds_no_model(frame):
    iec_tui.export(iec_tui.Exploration(iec_tui.load(frame[list("abcd")]), views="maps"), "report.html")
    assert opening().startswith("The 600 rows fall into 3 groups. Each stands clearly apart")
    assert "<pre>" not in (page := Path("report.html").read_text()) and "base64" not in page


def test_slices_are_called_slices_and_one_cloud_one_cloud(rng):
    run = iec_tui.Exploration(iec_tui.load(rng.normal(size=(600, 3))), views="planes")
    iec_tui.export(run, "cloud.html")
    assert opening("cloud.html").startswith("The rows form one cloud")
    run.cut(3)
    iec_tui.export(run, "report.html")
    assert opening().startswith("The 600 rows are cut into 3 slices. They run into one another")
    assert repr(iec_tui.describe(run)).count("it is a slice") == 3


def test_a_figure_has_a_title_and_every_group_in_its_legend(rng, monkeypatch):
    monkeypatch.setattr("iec_tui.results.figure._fonts_for", lambda _: (["DejaVu Sans"], {"?"}))  # So text stays text.
    names = [f"kind {number}" for number in range(30)]
    frame = pd.DataFrame({"x": rng.normal(size=300), "y": rng.normal(size=300), "kind": names * 10})
    draw(frame, "kind", "figure.svg")
    texts = {node.text for node in ElementTree.parse("figure.svg").iter()}
    assert {"table.csv, by kind", *(f"{place}  {name}" for place, name in enumerate(names, 1))} <= texts


def test_a_figure_says_which_font_it_lacks(frame, cli, monkeypatch):
    from matplotlib import font_manager

    bundled = [font for font in font_manager.fontManager.ttflist if font.name == "DejaVu Sans"]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", bundled)
    path = written(frame.replace({"red": "红色", "blue": "синий"}))
    _, said = cli("export", path, "--label", "group", "-o", "figure.png")
    assert "the letters 红色," in said and "Noto Sans CJK" in said


def test_labels_at_one_spot_cover_neither_each_other_nor_a_number():
    raster = Raster(None, None, [], None, np.ones((30, 48)), 0, None, [])
    badge, sizes = np.array([0.02, 0.035]), np.tile([0.2, 0.03], (8, 1))
    labels = labels_for(raster, np.full((8, 2), 0.5), badge, sizes)
    middles = np.array([*(label.badge for label in labels), *(label.name for label in labels)])
    halves = np.vstack([np.tile(badge, (8, 1)), sizes]) / 2
    assert (abs(middles[:, None] - middles) < halves[:, None] + halves).all(axis=2).sum() == len(middles)


def test_a_report_of_periods_says_when_and_what_and_plots_that_against_time(rng, cli):
    days = pd.date_range("2024-01-01", periods=400)
    flow = np.r_[rng.normal(10, 0.1, 150), rng.normal(20, 0.1, 250)].round()
    frame = pd.DataFrame({"day": days, "flow": flow + rng.integers(-1, 2, 400), "noise": rng.normal(size=400)})
    cli("export", written(frame), "--periods", "day", "-o", "report.html")
    assert opening().startswith("The table changed once. On 2024-05-30, flow rose from a median of 10 to 20.")
    assert {"day", "flow"} <= set(words_of("report.html", "<figure>(.*?)</figure>").split())
    assert words_of("report.html", "<b>Rule</b>(.*?)</code>").startswith('"flow" > ')


def test_odd_rows_are_listed_with_their_reasons(rng, cli):
    size = rng.lognormal(1.5, 0.3, 3000)
    frame = pd.DataFrame({name: (size * rng.normal(1, 0.02, 3000)).round(2) for name in "xyz"})
    frame.loc[size.argmax(), "z"] = 4.0
    cli("export", written(frame), "--odd", "-o", "report.html")
    reason = f"{size.argmax() + 1:,}: z is 4, where rows like it have"
    assert f"The worst is row {reason}" in opening()
    assert f"row {reason}" in cli("describe", "table.csv", "--odd")[0]
