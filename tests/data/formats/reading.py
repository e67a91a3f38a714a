"""Loading and exporting, for tests that are about a format rather than about groups."""

import pyarrow.parquet as pq

import iec_tui


def exported(table):
    """The rows of an export, as Arrow, less the columns that it adds."""
    iec_tui.export(table, "out.parquet", where="row <= 1", overwrite=True)
    rows = pq.read_table("out.parquet")
    return rows.drop_columns([name for name in rows.column_names if name.startswith("iec_")])


def kinds(table):
    return {name: variable.kind for name, variable in table.variables.items()}


def drawn(table):
    return [variable.name for variable in table.drawn]
