"""Seeded random keys, commands, clicks and resizes. IEC_TUI_RANDOM_EVENTS makes each run longer."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
from rich.cells import cell_len
from textual import events

import iec_tui
from iec_tui.exploration import saving
from iec_tui.tui.palette import commands_of
from iec_tui.tui.screens.page import Page
from tests.tables import awkward_frames
from tests.user import mouse

EVENTS = int(os.environ.get("IEC_TUI_RANDOM_EVENTS", "20"))
FRAMES = awkward_frames(np.random.default_rng(0))
ANSWERS = ["", "2", "7", "*", "row > 5", "row < 3; row > 9", "a", "nonsense(", "o.csv", "o.json", "o.html", "o.md"]
CLICK = (events.MouseDown, events.MouseUp)
GESTURES = [CLICK, CLICK, CLICK * 2, CLICK[:1], CLICK[1:], (events.MouseScrollUp,), (events.MouseScrollDown,)]


def random_events(user, rng):
    screen, (width, height) = user.app.screen, user.app.size

    def one_of(options):
        return options[rng.integers(len(options))]

    if rng.random() < 0.15:
        x, y = int(rng.integers(width)), int(rng.integers(height - 1))  # The footer has the key that quits.
        return [] if "Quit" in user.screen() else [mouse(kind, x, y) for kind in one_of(GESTURES)]
    if not isinstance(screen, Page):
        return ["escape"]
    if screen.is_asking:
        typed = ["down"] * rng.integers(10) if "type to narrow" in user.screen() else [events.Paste(one_of(ANSWERS))]
        return [*typed, one_of(["enter"] * 6 + ["escape", "backspace", "left"])]
    if rng.random() < 0.25:
        return ["ctrl+p", events.Paste(one_of([c.title for c in commands_of(screen) if not c.key])), "enter"]
    return [one_of([key for key in screen.active_bindings if key not in ("q", "ctrl+c", "ctrl+p", "ctrl+z")])]


@pytest.mark.parametrize(("name", "paper"), [*((name, False) for name in FRAMES), ("extremes", True), ("gaps", True)])
def test_random_use_never_crashes_garbles_the_screen_or_loses_state(app, name, paper):
    rng = np.random.default_rng([EVENTS, len(name), paper])
    run = iec_tui.Exploration(iec_tui.load(FRAMES[name]), paper=paper)
    user = app(run, save=lambda snapshot: Path("saved.json").write_bytes(saving.encoded(snapshot)))
    generations = 0
    for _ in range(EVENTS):
        if rng.random() < 0.04:
            user.resize(int(rng.integers(20, 200)), int(rng.integers(5, 60)))
        user.press(*random_events(user, rng))

        lines, (width, height) = user.lines(), user.app.size
        assert not user.has_quit
        assert [cell_len(line) for line in lines] == [width] * height
        assert not re.search(r"[\x00-\x1f\x7f-\x9f]|\bnan\b", "".join(lines))
        now = sum(len(history.generations) for scope in run.state.scopes for history in scope.histories.values())
        assert now >= generations
        generations = now

    user.leave()
    assert saving.encoded(iec_tui.reopen("saved.json", FRAMES[name]).snapshot) == saving.encoded(run.snapshot)
