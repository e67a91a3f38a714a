"""A few whole screens. IEC_TUI_UPDATE_SNAPSHOTS=1 writes them again."""

import os
from pathlib import Path

import pytest

import iec_tui
from iec_tui.projection import plane_of

SCREENS = {
    "grid": ["5", "7", "7"],
    "groups": ["tab", "end"],
    "overview": ["tab", "o"],
    "enlarged": ["z"],
    "variables": ["v"],
}


@pytest.mark.parametrize("name", SCREENS)
def test_the_screen_looks_as_it_did(app, name):
    run = iec_tui.Exploration(iec_tui.load(demo="iris"), paper=True)
    if name == "enlarged":
        run.add_parent(plane_of(run.analysis.space, 2, 1))
    screen, path = app(run).press(*SCREENS[name]).screen() + "\n", Path(__file__).with_name("screens") / f"{name}.txt"
    if os.environ.get("IEC_TUI_UPDATE_SNAPSHOTS"):
        path.write_text(screen, encoding="utf-8")
    assert screen == path.read_text(encoding="utf-8")
