"""The keys are few, mean one thing, and are in the manual."""

import re
from pathlib import Path

from textual.binding import Binding
from textual.keys import _character_to_key

from iec_tui.tui.app import IecApp
from iec_tui.tui.screens.chart import ChartScreen
from iec_tui.tui.screens.enlarged import EnlargedScreen
from iec_tui.tui.screens.grid import GridScreen
from iec_tui.tui.screens.groups import GroupsScreen
from iec_tui.tui.screens.row_list import RowsScreen
from iec_tui.tui.screens.variable_list import VariablesScreen

MANUAL = Path(__file__).parents[2] / "docs" / "keys.md"
NODES = (IecApp, GridScreen, GroupsScreen, EnlargedScreen, VariablesScreen, RowsScreen, ChartScreen)
BINDINGS = [binding for node in NODES for binding in Binding.make_bindings(node.BINDINGS)]


def test_a_letter_means_one_thing_on_every_screen_and_closes_the_screen_that_it_opened():
    actions = {}
    for binding in BINDINGS:
        if len(binding.key) == 1 and binding.key.isalpha() and binding.action != "back":
            actions.setdefault(binding.key, set()).add(binding.action)
    assert {letter: meanings for letter, meanings in actions.items() if len(meanings) > 1} == {}


def test_the_manual_lists_just_the_characters_that_are_bound():
    rows = re.findall(r"^\| (`.*?`) \|", MANUAL.read_text(encoding="utf-8"), re.M)
    listed = {key for row in rows for key in re.findall(r"`([!-~])`", row)} | set("123456789")
    bound = {binding.key for binding in BINDINGS}
    characters = {character for character in map(chr, range(33, 127)) if _character_to_key(character) in bound}
    assert listed == characters - {"="}  # It is + without Shift.
