import re

import numpy as np
import pandas as pd
import pytest

import iec_tui
from iec_tui.tui.keys import bindings_of
from tests.tables import awkward_frames, blob_frame


@pytest.fixture
def user(app):
    return app(demo="paper")


def test_the_first_screen_says_what_to_do_and_what_it_rests_on(user):
    assert user.lines()[0].startswith("Generation 0 · 24,000 rows")
    assert "Press 1-9 on the plots with a pattern, then Enter" in user.screen()
    assert all(re.search("[\u2801-\u28ff]", picture) for picture in user.pictures())


def test_keys_and_clicks_rate(user):
    assert [user.press("3").ratings() for _ in range(3)] == [{3: 5}, {3: 10}, {}]
    assert user.press("down", " ", "+", "+", "left", "+", "-", "-").ratings() == {6: 7}
    assert user.click(5, 3).click(70, 18, double=True).ratings() == {1: 5, 6: 7, 9: 10}


def test_the_elite_survives_and_the_other_eight_change(user):
    before = user.pictures()
    user.press("3", "7", "7", "enter")
    assert [new == old for new, old in zip(user.pictures(), before)] == [place == 6 for place in range(9)]
    assert user.ratings() == {}
    assert "Generation 1" in user.screen()


def test_typing_ahead_gives_the_same_screen_as_waiting(app):
    keys = [
        "2",
        "enter",
        "5",
        "5",
        "enter",
        "[",
        "1",
        "enter",
        "m",
        "4",
        "enter",
        "tab",
        "right",
        "r",
        *"big",
        "enter",
        "h",
    ]
    patient = app(demo="paper")
    for key in keys:
        patient.press(key)
    assert app(demo="paper").press(*keys).screen() == patient.screen()


def test_enter_with_nothing_rated_tries_the_same_parents_again(user):
    first = user.pictures()
    assert not set(user.press("enter").pictures()) & set(first)
    elite = user.pictures()[3]
    children = user.press("4", "enter").pictures()
    assert user.press("enter").pictures() != children
    assert user.pictures()[3] == elite


def test_breeding_from_an_old_generation_loses_no_later_one(user):
    later = user.press("1", "enter").pictures()
    assert user.press("[").ratings() == {1: 5}
    assert "Generation 2" in user.press("2", "enter").screen()
    assert user.press("[").pictures() == later


def test_each_mode_keeps_its_own_history_and_clusters_share_a_view(user):
    projections = user.press("2", "enter").pictures()
    user.press("m")
    assert "Generation 0 · clusters, K=5" in user.screen()
    assert all(set("12345") <= set(picture) for picture in user.pictures()[:3])
    assert len({panel.projection for panel in user.run.panels}) == 1
    user.press("k").answer("3").press("x").answer("x2").answer("x5")
    assert "K=3" in user.screen() and "x2, x5" in user.screen()
    assert user.press("m").pictures() == projections


def test_too_few_different_rows_give_fewer_clusters_and_a_message(app):
    user = app(np.array([[0, 1], [0, 1], [5, 2], [5, 2]])).press("m", "k").answer("5")
    assert "so there are 2 clusters" in user.words()


def test_a_label_colours_the_panels_whatever_the_order_of_the_rows(app, rng):
    frame = pd.DataFrame(rng.normal(size=(52_000, 3))).assign(kind=["A"] * 50_000 + ["B"] * 2000)
    users = [app(rows, label="kind") for rows in (frame, frame[::-1])]
    assert "● A ● B" in users[0].lines()[0]
    assert users[0].desk.lines() == users[1].desk.lines()
    assert users[0].press("h", "h").colours() == {208, 244}


def test_a_larger_terminal_is_filled(user):
    lines = user.resize(160, 48).lines()
    assert len(lines[45].rstrip()) >= 159 and lines[45].startswith("└")


def test_help_lists_every_key_of_its_screen(user):
    for opening in (["v"], ["z"], ["tab"], []):
        screen = user.resize(200, 50).press(*opening).desk.screens[-1]
        shown = user.press("?").words()
        assert all(" ".join(binding.help.split()) in shown for binding in bindings_of(screen))
        user.press("?", "escape")


def test_fonts_without_braille_get_blocks_or_ascii(user):
    assert "█" in user.press("f").screen()
    assert user.press("f").screen().isascii()
    assert all(user.press(*keys).screen().isascii() for keys in (["tab"], ["enter"], ["enter", "tab", "z"]))


def test_names_and_levels_are_shown_as_typed_on_every_screen(app, rng):
    user = app(awkward_frames(rng)["names"], size=(200, 50), label="group")
    for keys in ([], ["tab"], ["w"], ["w", "tab", "z"], ["z", "v"]):
        screen = user.press(*keys).screen()
        assert all(name in screen for name in ("speed [m/s]", "[/x]", r"esc\x1b[31m")), keys
        assert "\x1b" not in screen
    assert "[red]" in user.press("v").screen()


def test_long_names_that_differ_only_at_the_end_are_told_apart(app, rng):
    names = [f"{'temperature of the reactor jacket at ':.<37}{place:03}" for place in range(100)]
    user = app(pd.DataFrame(rng.normal(size=(200, 100)), columns=names).assign(g=["a", "b"] * 100), label="g")
    assert all(re.search(r"…\S*\s?\d{3}", frame[-1]) for frame in user.frames_of_panels())
    for keys in (["tab"], ["tab", "v"]):
        shown = re.findall(r"^\S.*?….*?(\d{3})", user.press(*keys).screen(), re.M)
        assert len(set(shown)) >= 14


def test_a_suspected_code_is_accepted_by_one_key_and_can_be_undone(app, rng):
    frame = blob_frame(rng)
    frame.loc[:99, "c"] = -999
    user = app(frame)
    assert "-999 looks like a code for missing: press a" in user.screen()
    assert user.press("a").run.table.facts["c"].missing == 100
    assert user.press("u").run.table.facts["c"].missing == 0


def test_changing_variables_keeps_the_history(app, rng):
    user = app(blob_frame(rng).assign(e=rng.lognormal(size=1500), f=np.arange(1500) % 4))
    bred = user.press("1", "enter").pictures()
    user.press("v", " ", "end", "k").answer("category").press("up", "t", "up", "l")
    assert re.search(r"a .* no: turned off.*group .* the label.*e number, log.*f category", user.words())
    assert user.press("v").run.panels[0].origin == "elite"
    child = user.press("2", "enter").run.panels[0].projection.space
    assert (child.names, child.transforms[-1]) == (("b", "c", "d", "e"), "log")
    assert user.press("u", "u", "u", "u", "[", "2", "2").pictures() == bred


def test_the_last_two_variables_cannot_be_turned_off(app, rng):
    user = app(rng.normal(size=(50, 2))).press("v", " ")
    assert "fewer than two variables" in user.words()
    assert len(user.run.table.drawn) == 2


def test_a_failing_save_is_told_once_and_the_user_goes_on(app):
    def full(_):
        raise OSError(28, "No space left on device")

    user = app(iec_tui.load(demo="iris"), save=full)
    assert "Cannot save (No space left on device)" in user.words()
    assert user.press("1", "enter").lines()[0].split()[:2] + user.lines()[0].split()[-2:] == [
        "Generation",
        "1",
        "not",
        "saved",
    ]
