"""What databases, and other files that hold several tables, have in common."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from iec_tui.display import listed
from iec_tui.errors import IecError, matching

_NAMES_SHOWN = 200


class WhichTable(IecError):
    """A file holds several tables, and none was named."""

    def __init__(self, holder: str, tables: Sequence[str]) -> None:
        super().__init__(
            f"{holder} holds {len(tables):,} tables: {listed(tables, _NAMES_SHOWN)}", "Name one with --table"
        )
        self.args = (holder, tables)  # So that it can be pickled.
        self.tables = tuple(tables)


def chosen_table(tables: Sequence[str], wanted: str | None, views: Collection[str] = ()) -> str:
    """A lone table needs no naming, even if some of `tables` are `views` of it."""
    if not tables:
        raise IecError("It holds no table", "Check that it is the right file")
    if wanted is not None:
        return matching("table", wanted, tables)
    if len(real := [name for name in tables if name not in views] or tables) > 1:
        raise WhichTable("It", tables)
    return real[0]


def with_log(path: Path, ending: str) -> Mapping[str, str]:
    """A database's files. Its latest rows may be only in the log beside it."""
    log = Path(f"{path}{ending}")
    return {"": os.fspath(path)} | ({ending: os.fspath(log)} if log.exists() and log.stat().st_size else {})


@dataclass(frozen=True)
class Asked:
    """A query that is ready to run."""

    run: Callable[[], Iterator[pa.RecordBatch]]
    interrupt: Callable[[], object]  # From another thread.
    typed: bool = True


def not_a_select() -> IecError:
    return IecError("A query must be one SELECT, since inputs are never changed", "Use WITH for several steps")
