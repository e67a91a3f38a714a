import re

import duckdb
import numpy as np
import pytest

from tests.tables import blob_frame


@pytest.fixture
def frame(rng):
    return blob_frame(rng)


@pytest.fixture
def user(app, frame):
    """Zoomed on a against b, where red is to the right, green at the top left and blue at the bottom left."""
    return app(frame).press("z", "a").answer("a").answer("b")


def gated(user, frame):
    return frame["group"][user.run.panels[0].labels() == 0]


def test_axes_of_single_variables_are_in_the_files_units(app, frame):
    user = app(frame.assign(a=frame["a"] + 1000)).press("z", "a").answer("a").answer("b")
    assert re.search(r"995 +1000 +1005", user.screen())
    assert "x = a\ny = b" in user.screen()


def test_the_copied_formula_gives_the_coordinates(app, frame):
    user = app(frame).press("z", "c")
    computed = duckdb.from_df(frame.drop(columns="group")).project(user.clipboard).df()
    np.testing.assert_allclose(computed, user.run.panels[0].coordinates(), atol=1e-5)


def test_zooming_and_panning_count_the_rows_off_view(user):
    whole = user.screen()
    assert int(re.search(r"([\d,]+) off view", user.press("+", "+").screen())[1].replace(",", "")) > 1000
    assert user.screen() != user.press(*["shift+right"] * 6).screen()
    assert user.press("0").lines()[0] == whole.split("\n")[0].ljust(80)


def test_a_box_is_gated_by_keys_and_colours_all_the_panels(user, frame):
    user.press(*["shift+right"] * 2, *["shift+up"] * 2, " ", *["shift+down"] * 3, *["shift+right"] * 4, "enter")
    assert gated(user, frame).value_counts(normalize=True)["red"] > 0.99
    assert "● gate 1 ● outside" in user.press("z").lines()[0]
    assert "more often red" in user.press("tab").screen()


def test_gates_are_drawn_by_mouse_and_undone(user, frame):
    user.click(8, 0).click(33, 0).click(33, 7).click(8, 7, double=True)
    assert set(gated(user, frame)) == {"green"}
    assert "● gate 1 ● gate 2 ● outside" in user.drag((8, 9), (33, 16)).screen()
    assert "gate 2" not in user.press("u").screen()


def test_a_steered_view_goes_back_to_the_grid_as_a_parent(user):
    assert re.search(r"x = [\d.]+ a \+ [\d.]+ c", user.press("/").answer("c").press("x").screen())
    assert "x = a\n" in user.press("o").screen()
    assert user.press("X", "enter").ratings() == {9: 10}
    assert list(user.run.panels[8].heaviest) == ["b", "a", "c"]


def test_a_tour_moves_by_the_clock_and_stops_on_any_frame(app, monkeypatch):
    user, clock = app(demo="paper").press("z"), [0.0]
    monkeypatch.setattr("iec_tui.tui.tour.monotonic", lambda: clock[0])

    def after(seconds):
        clock[0] += seconds
        user.frames.pop()()
        return user.wait().lines()[1:20]

    start = user.press("4").lines()[1:20]
    assert after(0.7) != start and user.screen().startswith("Toward panel 4")
    assert user.press("x").screen().startswith("Stopped")
    user.press("4")
    after(60)
    np.testing.assert_allclose(user.desk.screens[-1].scatter.projection.axes, user.run.panels[3].projection.axes)


def test_any_variable_can_colour_and_the_rows_under_the_cursor_are_shown(user):
    assert len(user.press("v").answer("group").colours()) == 3
    assert "● c <" in user.resize(160, 48).press("v").answer("c").screen()
    assert all(line.split()[-1] == "red" for line in user.press(*["shift+right"] * 9, "w").lines()[2:20])


def test_swinging_round_isolates_a_flat_structure_hidden_in_a_cloud(app, rng):
    flat = rng.uniform(-1, 1, (150, 2)) @ np.array([[0.2, 0.1, 0, 0.1, 0], [0, 0.05, 0.08, 0, -0.05]])
    user = app(np.vstack([rng.normal(size=(4000, 5)), flat])).press("z", "+", "+", "+", "+", "s")
    assert "4,000 off view" in user.screen()
    assert "4,000 off view" in user.press("m", "m").screen()


def test_a_bookmark_brings_the_view_back(user):
    marked = user.press("+", "b").answer("the middle").lines()[1:22]
    assert user.press("z", "n", "b").answer("the m").lines()[1:22] == marked


def test_a_steered_view_outlasts_the_table_and_each_step_can_be_undone(app):
    user = app(demo="iris").press("z")
    start = user.screen()
    steered = user.press("x", "x").screen()
    assert user.press("tab", "tab").screen() == steered
    assert user.press("o", "u").screen() == steered
    assert user.press("tab", "z", "tab", "tab").screen() == steered
    assert user.press(" ", "up", "right", "enter", "u", "u", "u", "left", "down").screen() == start


def test_the_weights_of_a_distance_have_names_on_a_small_terminal(app):
    assert re.search(r"pet\S*\s?\S*len.*\.\d\d", app(demo="iris").press("m", "z").screen())
