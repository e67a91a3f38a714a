import numpy as np
import pandas as pd
import pytest

import iec_tui
from iec_tui.data.load import read_table
from tests.tables import blob_frame, written


def preview_and_whole(source):
    previews = []
    whole = read_table(iec_tui.load(source, cache=False).origin, previews.append)
    return previews[0], whole


def packed(frame):
    """A file that can only be read from its start."""
    return written(frame, "table.csv.gz")


def in_row_groups(frame):
    frame.to_parquet("table.parquet", row_group_size=500)
    return "table.parquet"


def in_files(frame):
    return [written(frame[start : start + 500], f"part{start:05}.csv") for start in range(0, len(frame), 500)]


@pytest.mark.parametrize("save", [written, lambda frame: written(frame, "one.parquet"), in_row_groups, in_files])
def test_the_preview_of_a_sorted_table_comes_from_all_over_it(large, rng, monkeypatch, save):
    monkeypatch.setattr("iec_tui.data.preview.PREVIEW_ROWS", 640)
    frame = pd.DataFrame({"step": np.arange(20_000), "value": rng.normal(size=20_000)})
    preview, _ = preview_and_whole(save(frame))
    steps = preview.sample["step"].astype(int)
    assert preview.is_preview and preview.n_rows < 5000
    assert np.bincount(steps // 4000, minlength=5).min() > 0.1 * len(steps)
    np.testing.assert_array_equal(preview.sample["value"], frame["value"][steps])


def test_cells_of_several_lines_are_never_cut_apart_for_the_preview(large, rng):
    frame = blob_frame(rng, 5000).assign(note="1,2,3,4,false,x\n5,6,7,8,false,y\nend")
    assert set(preview_and_whole(written(frame))[0].variable("group").levels) == {"red", "green", "blue"}


def test_the_preview_gives_way_to_a_sample_of_the_whole_table(large, rng):
    frame = pd.DataFrame(rng.normal(size=(20_000, 4)), columns=list("abcd"))
    frame[-200:] += 8
    preview, whole = preview_and_whole(packed(frame))
    run = iec_tui.Exploration(preview)
    assert run.table.is_preview and run.table.n_rows < 1000
    run.rate(0, 5)
    run.move_to_whole(whole)
    run.breed()
    assert run.table.n_rows == 20_000
    assert any(
        (labels[-200:] == 1).mean() > 0.7 and 1 not in labels[:-200] for labels in (p.labels() for p in run.panels)
    )


def test_a_column_that_turns_to_words_after_the_preview_drops_out(large, rng):
    frame = pd.DataFrame(rng.normal(size=(5000, 4)), columns=list("abcd")).astype({"d": object})
    frame.loc[1000:, "d"] = rng.choice([*"pqrstuvw"], 4000)
    preview, whole = preview_and_whole(packed(frame))
    run = iec_tui.Exploration(preview, views="planes")
    run.rate(0, 10)
    run.use(iec_tui.partition(run.table, where="d > 0"))
    run.move_to_whole(whole)
    assert run.snapshot.colouring is None
    assert run.panels[0].rating == 10
    assert not any("d" in panel.heaviest or "d" in panel.projection.formula(0) for panel in run.panels)
    assert all(abs(panel.coordinates()).max() < 10 for panel in run.panels)
    run.breed()
    assert "d" not in run.panels[1].projection.space.names


@pytest.mark.parametrize("key", ["tab", "z"])
def test_a_screen_opened_on_the_preview_gains_the_levels_that_come_late(large, rng, app, key):
    frame = blob_frame(rng, 5000).assign(group=["early"] * 4000 + ["late"] * 1000)
    preview, whole = preview_and_whole(packed(frame))
    user = app(preview, label="group").press("p").answer("quantiles").answer("a")
    assert "Quantiles need every row" in user.words()
    user.press("escape", key).change(lambda run: run.move_to_whole(whole))
    assert "late" in user.wait().words() and "unassigned" not in user.words()
