"""Seeded random keys, clicks and resizes. IEC_TUI_RANDOM_EVENTS makes each run longer."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
from rich.cells import cell_len

import iec_tui
from iec_tui.exploration import saving
from iec_tui.tui.keys import bindings_of
from iec_tui.tui.screen import Mouse
from tests.tables import awkward_frames

EVENTS = int(os.environ.get("IEC_TUI_RANDOM_EVENTS", "150"))
FRAMES = awkward_frames(np.random.default_rng(0))
ANSWERS = [
    "",
    "2",
    "7",
    "row > 5",
    "row < 3; row > 9",
    "a",
    "nonsense(",
    "o.csv",
    "o.parquet",
    "o.json",
    "o.html",
    "o.md",
]


def random_events(user, rng):
    screen, (width, height) = user.desk.screens[-1], user.desk.size
    if rng.random() < 0.08:
        x, y = (int(rng.integers(max(side, 1))) for side in (width, height))
        return [Mouse(str(rng.choice(["down", "up", "double", "scroll up", "scroll down"])), x, y)]
    if screen.takes_text:
        typed = ["down"] * rng.integers(8) if hasattr(screen, "options") else list(rng.choice(ANSWERS))
        return [*typed, str(rng.choice(["enter"] * 6 + ["escape", "backspace", "left"]))]
    bindings = [binding for binding in bindings_of(screen) if binding.method != "quit"]
    return [str(rng.choice(bindings[place].keys)) for place in rng.integers(len(bindings), size=rng.integers(1, 3))]


@pytest.mark.parametrize("name", FRAMES)
def test_random_use_never_crashes_garbles_the_screen_or_loses_state(app, name):
    rng = np.random.default_rng([EVENTS, len(name)])
    run = iec_tui.Exploration(iec_tui.load(FRAMES[name]), paper=name in ("ties", "two rows") and EVENTS % 2 == 1)
    user = app(run, save=lambda snapshot: Path("saved.json").write_bytes(saving.encoded(snapshot)))
    generations = 0
    for _ in range(EVENTS):
        if rng.random() < 0.04:
            user.resize(int(rng.integers(20, 200)), int(rng.integers(5, 60)))
        user.press(*random_events(user, rng))
        while user.frames and rng.random() < 0.7:
            user.frames.pop()()
            user.wait()

        lines, (width, height) = user.lines(), user.desk.size
        assert [cell_len(line) for line in lines] == [width] * height
        assert not re.search(r"[\x00-\x1f\x7f-\x9f]|\bnan\b", "".join(lines))
        now = sum(len(history.generations) for scope in run.state.scopes for history in scope.histories.values())
        assert now >= generations
        generations = now

    assert saving.encoded(iec_tui.reopen("saved.json", FRAMES[name]).snapshot) == saving.encoded(run.snapshot)
