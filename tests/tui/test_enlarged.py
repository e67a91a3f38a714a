import re

import duckdb
import numpy as np
import pandas as pd
import pytest

import iec_tui
from tests.tables import blob_frame, written


@pytest.fixture
def frame(rng):
    return blob_frame(rng, 600)


def plotting(user, x, y):
    return user.press("z").command("plot two").answer(x).answer(y)


@pytest.fixture
def user(app, frame):
    """On a against b, where red is to the right, green at the top left and blue at the bottom left."""
    return plotting(app(frame), "a", "b")


def gated(user, frame):
    return frame["group"][user.run.snapshot.focused.labels() == 0]


def test_axes_of_single_variables_are_in_the_files_units(app, frame):
    user = plotting(app(frame.assign(a=frame["a"] + 1000)), "a", "b")
    assert re.search(r"995 +1000 +1005", user.screen())
    assert "x = a\ny = b" in user.screen()


def test_a_time_or_the_row_number_can_be_an_axis(app, frame):
    user = plotting(app(frame.assign(day=pd.date_range("2023-11-15", periods=600))), "day", "row")
    assert re.search(r"2024-01 +2024-07 +2025-01", user.screen()) and "400┤" in user.screen()


def test_the_groups_are_numbered_in_the_view_and_named_beside_it(app, frame):
    user = app(frame, label="group").press("z", "shift+up")
    assert re.findall(r"● +(\d \w+)", user.screen()) == ["1 blue", "2 green", "3 red"]
    assert sorted(re.findall(r"\d", "".join(line[8:52] for line in user.lines()[1:18]))) == ["1", "2", "3"]


def test_the_copied_formula_gives_the_coordinates(app, frame):
    user = app(frame).press("z").command("copy")
    computed = duckdb.from_df(frame.drop(columns="group")).project(user.clipboard).df()
    np.testing.assert_allclose(computed, user.run.panels[0].coordinates(), atol=1e-5)


def test_zooming_and_panning_count_the_rows_off_view(user):
    whole = user.screen()
    assert int(re.search(r"(\d+) off view", user.press("+", "+").screen())[1]) > 300
    assert user.screen() != user.press(*["shift+right"] * 6).screen()
    assert user.press("0").lines()[0].rstrip() == whole.split("\n")[0]


def test_a_box_is_gated_by_keys_and_colours_all_the_panels(user, frame):
    user.press("0", *["shift+right"] * 2, *["shift+up"] * 2, " ", *["shift+down"] * 3, *["shift+right"] * 4, "enter")
    assert gated(user, frame).value_counts(normalize=True)["red"] > 0.99
    assert re.search(r"red \d+% against", user.press("tab").screen())
    assert "● gate 1 ● outside" in user.press("tab", "z").lines()[0]


def test_gates_are_drawn_by_mouse_and_undone(user, frame):
    user.click(8, 1).click(33, 1).click(33, 8).click(8, 8, double=True)
    assert set(gated(user, frame)) == {"green"}
    assert "gate 2" in user.drag((8, 10), (33, 17)).screen()
    assert "gate 2" not in user.press("u").screen()


def test_a_map_can_be_gated_but_not_steered(app, frame):
    user = app(frame, views="maps").press("z")
    before = user.screen()
    assert "map, 3 groups" in before and user.press("x").screen() == before
    assert 0 < len(gated(user.drag((0, 1), (25, 20)), frame)) < 600


def test_a_steered_view_goes_back_to_the_grid_as_a_parent(app, frame):
    user = app(frame).press("z", "/").answer("c").press("x", "x")
    axes = user.run.snapshot.focused.view.axes
    [place] = user.press("enter").ratings()
    assert np.array_equal(user.run.panels[place - 1].view.axes, axes)


def test_a_steered_view_is_what_tab_describes_and_exports(app, frame):
    user = app(written(frame)).press("z", "x", "x", "y", "tab", "e").answer("the model").answer("model.json")
    iec_tui.apply("model.json", "table.csv", "rows.csv")
    exported = pd.read_csv("rows.csv")[["iec_x", "iec_y"]]
    np.testing.assert_allclose(exported, user.run.snapshot.focused.coordinates(), atol=1e-4)
    assert not np.allclose(exported, user.run.panels[0].coordinates(), atol=0.1)
    assert not user.press("tab", "z").run.snapshot.is_steered


def test_a_steered_view_outlasts_the_table_and_each_step_can_be_undone(app):
    user = app(demo="iris").press("z")
    start = user.lines()[:-2]
    steered = user.press("x", "x").lines()[:-2]
    assert user.press("tab", "tab").lines()[:-2] == steered != start
    assert user.command("take the selected").press("u").lines()[:-2] == steered
    assert user.press("u", "u").lines()[:-2] == start


def test_a_tour_moves_by_the_clock_and_stops_on_any_frame(app, frame, monkeypatch):
    user, clock = app(frame).press("z"), [0.0]
    monkeypatch.setattr("iec_tui.tui.tour.monotonic", lambda: clock[0])
    start = user.command("glide").answer("4 ").lines()[1:20]
    clock[0] += 0.5
    user.until(lambda: user.lines()[1:20] != start)
    assert user.screen().startswith("Toward panel 4")
    assert user.press("x").screen().startswith("Stopped")
    user.command("glide").answer("4 ")
    clock[0] += 60
    user.until(lambda: user.screen().startswith("Panel 4"))
    np.testing.assert_allclose(user.run.snapshot.focused.view.axes, user.run.panels[3].view.axes)


def test_any_variable_can_colour_and_the_rows_under_the_cursor_are_shown(user):
    assert len(user.press("c").answer("group").colours()) == 3
    assert "● c <" in user.press("c").answer("c").screen()
    assert all("red" in line.split() for line in user.press(*["shift+right"] * 5, "w").lines()[2:18])


def test_swinging_round_isolates_a_flat_structure_hidden_in_a_cloud(app, rng):
    flat = rng.uniform(-1, 1, (150, 2)) @ np.array([[0.2, 0.1, 0, 0.1, 0], [0, 0.05, 0.08, 0, -0.05]])
    user = app(np.vstack([rng.normal(size=(4000, 5)), flat])).press("z", "+", "+", "+", "+").command("swing")
    assert "4,000 off view" in user.screen()
    assert "4,000 off view" in user.command("mirror left").screen()


def test_a_bookmark_brings_the_view_back(user):
    marked = user.press("+").command("bookmark").answer("the middle").lines()[1:20]
    again = user.press("z", "n").command("bring back").answer("the m").lines()[1:20]
    assert [line[:52] for line in again] == [line[:52] for line in marked]


def test_an_embedding_is_one_entry_beside_the_view_and_in_its_formulas(app, rng):
    user = app(pd.DataFrame({"vector": list(rng.normal(size=(100, 30)))})).press("z")
    assert "x = a weighted sum of vector" in user.screen() and "vector[" not in user.screen()
    assert "no one direction to steer" in user.press("x").words()


def test_the_weights_of_a_distance_have_names_on_a_small_terminal(app):
    assert re.search(r"pe\S*\s?\S*l.*\d+%", app(demo="iris").press("m", "z").screen())
