import re
import threading

import numpy as np
import pandas as pd
import pytest

import iec_tui
from iec_tui.compute.watch import current_watch
from tests.tables import awkward_frames, blob_frame
from tests.user import User

BRAILLE = "[\u2801-\u28ff]"


@pytest.fixture
def frame(rng):
    return blob_frame(rng, 600)


@pytest.fixture
def user(app, frame):
    return app(frame.drop(columns="group"))


def test_the_first_screen_says_what_to_do_what_tab_will_show_and_what_is_left_out(app, frame):
    user = app(frame.drop(columns="group").assign(id=range(600), same=1))
    assert re.match(r"Generation 0 · 600 rows +Press 1-9 on plots with a pattern, then Enter", user.lines()[0])
    assert all(re.search(BRAILLE, picture) for picture in user.pictures())
    assert any(re.match(r"\[\d\] 3 groups .* [ab], ", caption) for caption in user.captions())
    assert "In no view: id (row counter); same (constant)" in user.screen()
    assert "Panel 2: " in user.press("right").screen()


def test_the_first_screen_names_a_category_that_none_of_the_nine_uses(app, frame):
    assert "In no view: group (not yet)" in app(frame).screen()


def test_a_panel_is_coloured_by_its_own_groups_and_noise_is_one_cloud(app, user, rng):
    assert {32, 208, 35} <= user.colours()
    assert all("one cloud" in caption for caption in app(rng.normal(size=(400, 3))).captions())


def test_keys_clicks_and_the_palette_rate(user):
    assert [user.press("3").ratings() for _ in range(3)] == [{3: 5}, {3: 10}, {}]
    assert user.press("down", " ").ratings() == {6: 5}
    assert user.command("rate the focused").answer("7").ratings() == {6: 7}
    assert user.click(5, 3).click(70, 18, double=True).ratings() == {1: 5, 6: 7, 9: 10}


def test_the_elite_survives_and_the_other_eight_change(user):
    before = user.pictures()
    user.press("3", "7", "7").click_on("breed")
    assert [new == old for new, old in zip(user.pictures(), before)] == [place == 6 for place in range(9)]
    assert user.ratings() == {}
    assert "Generation 1" in user.screen()


def test_typing_ahead_gives_the_same_screen_as_waiting(app, frame):
    keys = ["2", "enter", "[", "m", "k", "3", "enter", "tab", "down", "r", *"a q", "enter", "escape", "o", "o"]
    keys += ["up", "ctrl+p", *"highl", "enter"]
    patient = app(frame)
    for key in keys:
        patient.press(key)
    assert app(frame).press(*keys).screen() == patient.screen()
    assert patient.run.state.setup.highlight == "a q"


def test_planes_show_while_maps_are_made_and_keys_wait_for_them(frame):
    run, maps_are_made = iec_tui.Exploration(iec_tui.load(frame), views="planes"), threading.Event()

    def explore():
        current_watch().early({1: run.panels[1]})
        maps_are_made.wait()
        return run

    user = User(explore, waits=False)
    try:
        user.until(lambda: re.search(BRAILLE, user.screen())).send("1", "1")
        assert [bool(re.search(BRAILLE, picture)) for picture in user.pictures()] == [p == 1 for p in range(9)]
        assert user.captions()[0].startswith("[1] …")
        maps_are_made.set()
        assert user.wait().ratings() == {1: 10}
    finally:
        maps_are_made.set()
        user.leave()


def test_maps_of_a_large_table_rest_on_the_sample_and_say_so(app, rng, large, monkeypatch):
    monkeypatch.setattr("iec_tui.tui.drawing.MOST_MAPPED", 2000)
    user = app(blob_frame(rng, 3000), views="both")
    assert user.lines()[0].startswith("Generation 0 · 3,000 rows · maps of 1,500")


def test_breeding_from_an_old_generation_loses_no_later_one(user):
    later = user.press("1", "enter").pictures()
    assert user.press("[").ratings() == {1: 5}
    assert "Generation 2" in user.press("2", "enter").screen()
    assert user.press("[").pictures() == later


def test_each_mode_keeps_its_own_history_and_clusters_share_a_view(user):
    planes = user.press("2", "enter").pictures()
    assert "Generation 0 · clusters, K=" in user.press("m").screen()
    assert len({panel.view for panel in user.run.panels}) == 1
    user.press("k").answer("4").command("plane of two").answer("a").answer("c")
    assert "K=4" in user.screen() and set(user.run.panels[0].view.heaviest()) == {"a", "c"}
    assert user.press("m").pictures() == planes


def test_the_status_gives_the_k_of_the_panels_on_screen(user):
    user.press("m", "k").answer("5").press("1", "enter", "k").answer("3").press("[")
    assert "K=5" in user.lines()[0] and all("5 groups" in caption for caption in user.captions())


def test_too_few_different_rows_give_fewer_clusters_and_a_message(app):
    user = app(np.array([[0, 1], [0, 1], [5, 2], [5, 2]])).press("m", "k").answer("5")
    assert "so there are 2" in user.words()


def test_a_label_colours_the_panels_and_one_group_can_be_lit(app, frame):
    user = app(frame, label="group")
    assert "● blue ● green ● red" in user.lines()[0]
    assert user.command("highlight").answer("green").colours() == {208, 244}


def test_a_long_list_of_options_leaves_the_screen_behind_it(app, rng):
    lines = app(rng.integers(3, size=(60, 30))).press("p").lines()
    assert lines[0].startswith("Generation 0") and re.search(BRAILLE, "".join(lines[:10]))
    assert "the groups of this panel" in lines[12] and lines[22].startswith("Divide the rows by")


def test_a_larger_terminal_is_filled(user):
    lines = user.resize(160, 48).lines()
    assert lines[31].startswith("[7]") and re.search(BRAILLE, "".join(line[107:] for line in lines[40:46]))


def test_every_key_that_the_help_names_does_something(app, frame):
    user = app(frame).press("1", "enter", "2", "enter", "[")
    keys = re.findall(r"^ +(\S+)  \S", user.resize(100, 60).press("?").screen().split("Ctrl+P")[0], re.M)
    assert {"enter", "tab", "z", "e", "[", "]", "m", "q"} <= set(keys)
    user.press("?").resize(80, 24)
    for key in keys[: keys.index("q")]:
        before = user.screen()
        assert user.press({"1-9": "5", "arrows": "left"}.get(key, key)).screen() != before, key
        user.press("escape", "escape")
    assert user.press("q").has_quit


def test_fonts_without_braille_get_blocks_or_ascii(user):
    assert "█" in user.command("draw with blocks").screen()
    assert user.command("draw with ascii").screen().isascii()
    assert all(user.press(key).screen().isascii() for key in ["tab", "o", "w", "w", "z", "v", "?"])


def test_names_and_levels_are_shown_as_typed_on_every_screen(app, rng):
    user = app(awkward_frames(rng)["names"], size=(200, 50), label="group")
    for keys in (["tab"], ["w"], ["w", "z"], ["c"], ["escape", "v"]):
        screen = user.press(*keys).screen()
        assert all(name in screen for name in ("speed [m/s]", "[/x]", r"esc\x1b[31m")), keys
        assert "\x1b" not in screen
    assert "[red]" in user.press("v", "z", "tab").screen()


def test_long_names_that_differ_only_at_the_end_are_told_apart(app, rng):
    names = [f"{'temperature of the reactor jacket at ':.<37}{place:03}" for place in range(30)]
    user = app(pd.DataFrame(rng.normal(size=(100, 30)), columns=names).assign(g=["a", "b"] * 50), label="g")
    for keys, least in ((["tab"], 7), (["v"], 18)):
        assert len(set(re.findall(r"^\S.*?….*?(\d{3})", user.press(*keys).screen(), re.M))) >= least
