"""AnnData files: a row for each cell, with its barcode, `obs`, the embeddings of `obsm`, and the genes."""

import copy
import os
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from iec_tui.arrays import Floats
from iec_tui.data.reading.arrow_types import as_arrow
from iec_tui.data.reading.batch import Batch, Role, Source, distinct_names
from iec_tui.data.reading.formats.databases import chosen_table
from iec_tui.data.reading.nested import by_column
from iec_tui.data.reading.options import MAX_COLUMNS, Reading
from iec_tui.data.reading.typed_sources import SMALL_CELLS, of_columns, spans
from iec_tui.display import listed
from iec_tui.errors import IecError, missing_extra

VARYING_GENES = 1000  # Drawn, where the file marks none as highly variable.
MOST_MARKED_GENES = 2000
BATCH_VALUES = 2**23
_CELLS_JUDGED = 4000
_WIDEST_EMBEDDING = 4096
_MOSTLY_ZEROS = 0.3  # The share of values that are not.
_SYMBOL_COLUMNS = ("feature_name", "gene_symbols", "gene_symbol", "gene_name", "symbol")
_OTHER_KINDS = {"matrix": "a 10x Genomics HDF5 file", "row_attrs": "a Loom file", "mod": "a MuData file"}


def open_h5ad(path: Path, reading: Reading) -> Source:
    try:
        import h5py

        file = h5py.File(os.fspath(path) if path.resolve().exists() else path.open("rb"), "r")
        if "mod" in file or "obs" not in file or "var" not in file:
            what = next((what for key, what in _OTHER_KINDS.items() if key in file), "an HDF5 file, but not h5ad")
            raise IecError(f"It is {what}", "Save the table as h5ad or Parquet")
        with warnings.catch_warnings(action="ignore"):
            return _Cells(file, path, reading)
    except ImportError as error:
        raise missing_extra("It is an h5ad or other HDF5 file, which needs anndata", "science") from error
    except (LookupError, ValueError, TypeError) as error:
        raise IecError("It is a damaged h5ad file", "Check that anndata reads it, and save it again") from error


class _Cells(Source):
    typed = True

    def __init__(self, file: Any, path: Path, reading: Reading) -> None:
        from iec_tui.data.reading.formats.h5_matrix import Matrix

        layers = {name: file["layers"][name] for name in file.get("layers", ())}
        found = {"X": file.get("X"), "raw": file.get("raw/X", file.get("raw.X")), **layers}
        matrices = {name: element for name, element in found.items() if getattr(element, "shape", element is not None)}
        chosen = matrices and (chosen_table(list(matrices), reading.table) if reading.table else next(iter(matrices)))
        obs, self._var, self._obsm = _annotations(file, path, chosen == "raw")
        self._matrix = Matrix(matrices[chosen]) if chosen and len(self._var) else None
        key = "barcode" if obs.index.name in (None, "index", "_index") else str(obs.index.name)
        own = {key: obs.index} | {str(name): obs[name] for name in obs.columns if name != obs.index.name}
        self._obs = of_columns(list(own), columns := [*map(as_arrow, own.values())])
        self._columns, self._file, self.n_rows = columns, file, len(obs)
        dimensions = [(f"{name}[{place}]", name) for name, rows in self._obsm.items() for place in range(rows.shape[1])]
        genes = _symbols(self._var) if self._matrix else []
        self.names, self.unnamed, self.notes = distinct_names([*own, *(name for name, _ in dimensions), *genes])
        self.embeddings, self._genes = dict(dimensions), self.names[len(self.names) - len(genes) :]
        self.is_large = len(obs) * len(self.names) > SMALL_CELLS
        if (others := [name for name in matrices if name != chosen]) and not reading.table:
            self.notes += (f"read the genes from {chosen} (--table chooses {listed(others)})",)
        if self._matrix and len(genes) > MOST_MARKED_GENES:
            is_sparse = self._matrix.filled < _MOSTLY_ZEROS or len(self.names) > MAX_COLUMNS
            self.matrix_names = self._genes if is_sparse else ()

    @cached_property
    def roles(self) -> Mapping[str, Role]:  # type: ignore[override]
        varying = set(self._varying().tolist())
        roles: dict[str, Role] = dict.fromkeys(self.names if self._genes else (), "annotation")
        roles |= {name: "varying gene" if place in varying else "gene" for place, name in enumerate(self._genes)}
        return roles | {self.names[0]: "key"}

    def _varying(self) -> np.ndarray:
        """The places of the genes that the file marks as highly variable, or else of those that vary most."""
        marks = self._var["highly_variable"].isin([True]).to_numpy() if "highly_variable" in self._var else []
        marked = np.flatnonzero(marks) if self._genes else np.arange(0)
        among, most = (marked, MOST_MARKED_GENES) if len(marked) > 1 else (np.arange(len(self._genes)), VARYING_GENES)
        return among if len(among) <= most else among[np.argsort(-self._variances()[among], kind="stable")[:most]]

    def _variances(self) -> Floats:
        """Among scattered cells. Counts are judged by their logs, as shares of each cell's total."""
        assert self._matrix
        sums, count = np.zeros((2, len(self._genes))), 0
        for span in spans(self._matrix.shape[0], _CELLS_JUDGED // 32, 32):
            rows = self._matrix.sparse(span)
            values = np.nan_to_num(rows.data.astype(float), posinf=0, neginf=0)
            if (values >= 0).all() and (values == np.floor(values)).all():
                totals = np.repeat(np.maximum(rows.sum(axis=1), 1), np.diff(rows.indptr))
                values = np.log1p(1e4 * values / totals)
            sums += [np.bincount(rows.indices, power, len(self._genes)) for power in (values, values**2)]
            count += rows.shape[0]
        return sums[1] / max(count, 1) - (sums[0] / max(count, 1)) ** 2

    def only(self, names: Collection[str]) -> Source:
        """A gene takes the whole matrix to read, so it is spared only if no gene is wanted."""
        if not set(names).isdisjoint(self._genes):
            return self
        some = copy.copy(self)
        some.names, some.matrix_names, some._genes = self.names[: len(self.names) - len(self._genes)], (), ()
        some._matrix = None
        return some

    def stored(self) -> Source:
        return self._obs

    def batches(self) -> Iterator[Callable[[], Batch]]:
        values = len(self.names) - len(self.matrix_names)
        if self._matrix and self.matrix_names:
            values += int(self._matrix.filled * len(self._genes))
        return self._works(max(BATCH_VALUES // values, 1), None)

    def scattered(self, n_rows: int, places: int = 32) -> Iterator[Callable[[], Batch]]:
        return self._works(max(min(n_rows, BATCH_VALUES * 4 // len(self.names)) // places, 1), places)

    def _works(self, rows: int, places: int | None) -> Iterator[Callable[[], Batch]]:
        return (partial(self._batch, span) for span in spans(len(self._columns[0]), rows, places))

    def _batch(self, span: slice) -> Batch:
        columns = [column[span] for column in self._columns]
        columns += [column for rows in self._obsm.values() for column in by_column(np.asarray(rows[span]))]
        matrix = None
        try:
            if self._matrix and self.matrix_names:
                matrix = self._matrix.sparse(span)
            elif self._matrix:
                columns += by_column(self._matrix.dense(span))
        except ValueError as error:
            raise IecError("Its matrix is damaged", "Check that anndata reads it, and save it again") from error
        cells = pa.record_batch(columns, list(self.names[: len(columns)]))
        return Batch(cells, span.stop / len(self._columns[0]), matrix=matrix)


def _annotations(file: Any, path: Path, is_raw: bool) -> tuple[Any, Any, dict[str, Any]]:
    """The frames `obs` and `var`, and the arrays of `obsm`. Graphs and layers may be large, and stay unread."""
    import anndata

    if hasattr(file["obs"], "shape"):  # The layout before version 0.7, which anndata reads only as a whole.
        early = anndata.read_h5ad(path, backed="r")
        obs, var, obsm = early.obs, (early.raw if is_raw else early).var, dict(early.obsm)
        early.file.close()
    else:
        obs, var = anndata.io.read_elem(file["obs"]), anndata.io.read_elem(file["raw/var" if is_raw else "var"])
        obsm = dict(file.get("obsm", {}))
        for name, element in obsm.items():
            if element.attrs.get("encoding-type") == "dataframe":
                obs = obs.assign(
                    **{f"{name}.{key}": cells.array for key, cells in anndata.io.read_elem(element).items()}
                )
    arrays = {name: rows for name, rows in obsm.items() if getattr(rows, "ndim", 0) == 2 and rows.dtype.kind in "fiu"}
    return obs, var, {name: rows for name, rows in arrays.items() if rows.shape[1] <= _WIDEST_EMBEDDING}


def _symbols(var: Any) -> list[str]:
    """The genes' names, or their symbols if they are named by Ensembl's ids."""
    names = [*map(str, var.index.tolist())]
    column = next((name for name in _SYMBOL_COLUMNS if name in var), None)
    if column and sum(name.startswith("ENS") for name in names) > len(names) / 2:
        return [symbol if isinstance(symbol, str) and symbol else name for name, symbol in zip(names, var[column])]
    return names
