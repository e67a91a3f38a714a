"""Choosing among the tables of a file that holds several."""

from collections.abc import Sequence

from iec_tui.display import listed
from iec_tui.errors import IecError, unknown

_NAMES_SHOWN = 200


class WhichTable(IecError):
    """A file holds several tables, and none was named."""

    def __init__(self, holder: str, tables: Sequence[str]) -> None:
        super().__init__(
            f"{holder} holds {len(tables):,} tables: {listed(tables, _NAMES_SHOWN)}", "Name one with --table"
        )
        self.args = (holder, tables)  # So that it can be pickled.
        self.tables = tuple(tables)


def chosen_table(tables: Sequence[str], wanted: str | None) -> str:
    if not tables:
        raise IecError("It holds no table", "Check that it is the right file")
    if wanted is None:
        if len(tables) > 1:
            raise WhichTable("It", tables)
        return tables[0]
    alike = [wanted] if wanted in tables else [name for name in tables if name.casefold() == wanted.casefold()]
    if len(alike) != 1:
        raise unknown("table", wanted, tables)
    return alike[0]
