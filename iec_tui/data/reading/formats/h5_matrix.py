"""A matrix in an HDF5 file, dense or sparse, read some rows at a time."""

import tempfile
import threading
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from iec_tui.compute.watch import checkpoint

BLOCK_VALUES = 2**23  # Of those stored.
_ROWS_JUDGED = 100


class Matrix:
    def __init__(self, element: Any) -> None:
        """`element` is an h5py dataset, or a group with the three arrays of a sparse matrix."""
        self._element, details = element, element.attrs
        self.is_sparse = not hasattr(element, "shape")
        n_rows, n_columns = details.get("shape", details.get("h5sparse_shape")) if self.is_sparse else element.shape
        self.shape = int(n_rows), int(n_columns)
        self._by_column = self.is_sparse and "csc" in str(details.get("encoding-type", details.get("h5sparse_format")))
        self._lock = threading.Lock()

    @cached_property
    def filled(self) -> float:
        """About what share of the values are not 0."""
        if self.is_sparse:
            return len(self._element["data"]) / max(self.shape[0] * self.shape[1], 1)
        first = self.dense(slice(0, _ROWS_JUDGED))
        return np.count_nonzero(first) / max(first.size, 1)

    def dense(self, span: slice) -> np.ndarray:
        return self.sparse(span).toarray() if self.is_sparse else _plain(self._element[span])

    def sparse(self, span: slice) -> csr_array:
        if not self.is_sparse:
            step = max(BLOCK_VALUES // self.shape[1], 1)
            spans = (slice(start, min(start + step, span.stop)) for start in range(span.start, span.stop, step))
            return vstack([_nonzeros(self.dense(some)) for some in spans], "csr")
        if self._by_column:
            with self._lock:
                blocks = self._turned
            return hstack([_rows(block, span, width) for block, width in blocks], "csr")
        return _rows(self._element, span, self.shape[1])

    @cached_property
    def _turned(self) -> list[tuple[Any, int]]:
        """Runs of columns, each by row, in a nameless file. Otherwise any row would take a reading of the whole."""
        import h5py

        self._scratch = h5py.File(tempfile.TemporaryFile(), "w")  # noqa: SIM115
        ends, blocks, start = self._element["indptr"][:], [], 0
        while start < self.shape[1]:
            checkpoint("Turning the matrix", start / self.shape[1])
            stop = max(int(np.searchsorted(ends, int(ends[start]) + BLOCK_VALUES, "right")) - 1, start + 1)
            turned = _rows(self._element, slice(start, stop), self.shape[0]).T.tocsr()
            group = self._scratch.create_group(str(start))
            group.update(data=turned.data, indices=turned.indices, indptr=turned.indptr)
            blocks.append((group, stop - start))
            start = stop
        return blocks


def _rows(group: Any, span: slice, width: int) -> csr_array:
    ends = group["indptr"][span.start : span.stop + 1]
    stored = slice(int(ends[0]), int(ends[-1]))
    indices, starts = _part(group["indices"], stored).astype(np.int32, copy=False), (ends - ends[0]).astype(np.int32)
    rows = csr_array((_plain(_part(group["data"], stored)), indices, starts), shape=(len(ends) - 1, width))
    rows.check_format()  # SciPy's loops trust the indices.
    rows.sum_duplicates()
    return rows


def _part(dataset: Any, span: slice) -> np.ndarray:
    """`dataset[span]`, but without first filling it with zeros under the lock that all of h5py shares."""
    values = np.empty(len(range(*span.indices(len(dataset)))), dataset.dtype)
    if len(values):
        dataset.read_direct(values, span)
    return values


def _nonzeros(values: np.ndarray) -> csr_array:
    """Several times quicker than SciPy's way, which goes through coordinates."""
    places = np.flatnonzero(values != 0)
    ends = np.searchsorted(places, np.arange(len(values) + 1) * values.shape[1]).astype(np.int32)
    return csr_array((values.ravel()[places], (places % values.shape[1]).astype(np.int32), ends), values.shape)


def _plain(values: np.ndarray) -> np.ndarray:
    is_odd = values.dtype.kind == "b" or values.dtype == np.float16
    return values.astype(np.float32 if is_odd else values.dtype.newbyteorder("="), copy=False)
