"""The earlier home of `save_files` and `resuming`."""

from iec_tui.data.reading.options import Reading
from iec_tui.exploration import resuming
from iec_tui.exploration.resuming import lost_columns, merged
from iec_tui.exploration.save_files import SaveFile, folder_for, saved_files
from iec_tui.exploration.saving import Saved

__all__ = ["SaveFile", "folder_for", "lost_columns", "merged", "saved_files", "to_continue"]


def to_continue(
    file: SaveFile, seed: int, paper: bool, sheet: str | None, number: int | None, notes: list[str]
) -> Saved | None:
    return resuming.to_continue(file, seed, paper, Reading(sheet=sheet), number, notes)
