"""The cells of one column of a block, at their own width: numbers, dictionary codes, or a sparse matrix."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iec_tui.arrays import Floats, Ints, Mask

Level = str | float

_WHOLE_TYPES = (np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32, np.int64)
PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_SECONDS_A_DAY = 86_400
_TRIAL_ROWS = 64  # Enough to see that a column of measurements fits no narrower type.


@dataclass(frozen=True, eq=False)
class Numbers:
    """Each cell is `values / divisor`. A gap is NaN among floats, and among integers the largest of their type."""

    values: np.ndarray
    divisor: int = 1  # Ticks to a second.
    has_gaps: bool = False  # Said of integers only.
    rounded: bool = False  # float32 that stand for the short decimals nearest to them.

    def __len__(self) -> int:
        return len(self.values)

    @property
    def nbytes(self) -> int:
        return self.values.nbytes

    @property
    def is_integer(self) -> bool:
        return self.values.dtype.kind != "f"

    def gaps(self) -> Mask:
        if not self.is_integer:
            return np.isnan(self.values)
        return self.values == np.iinfo(self.values.dtype).max if self.has_gaps else np.zeros(len(self), bool)

    def floats(self) -> Floats:
        """float32 where that is exact, and otherwise float64."""
        if self.rounded:
            from iec_tui.data.widening import widened  # Most tables are read without waiting for numba.

            return widened(self.values)
        if not self.is_integer:
            return self.values
        if self.divisor > 1:
            return self._with_gaps(self.values / float(self.divisor))
        return self._with_gaps(self.values.astype(np.result_type(self.values, np.float32)))

    def since(self, origin: int) -> Floats:
        if not self.is_integer:
            return np.subtract(self.floats(), origin, dtype=np.float64)
        ticks = self.values.astype(np.int64, copy=False)
        whole = ticks // self.divisor
        return self._with_gaps((ticks - whole * self.divisor) / self.divisor + (whole - origin))

    def _with_gaps(self, floats: Floats) -> Floats:
        if self.has_gaps:
            np.putmask(floats, self.gaps(), np.nan)
        return floats

    def places(self, levels: Sequence[Level]) -> Ints:
        wanted = pa.array([None if isinstance(level, str) else level + 0.0 for level in levels], pa.float64())
        if self.values.itemsize > 1:
            return _places(pa.array(np.add(self.floats(), 0.0, dtype=np.float64)), wanted)  # Adding turns -0 to 0.
        every = replace(self, values=np.arange(256, dtype=np.uint8).view(self.values.dtype))
        return _places(pa.array(every.floats(), pa.float64()), wanted).take(self.values.view(np.uint8))

    def take(self, places: Ints | slice) -> "Numbers":
        return Numbers(self.values[places], self.divisor, self.has_gaps, self.rounded)


@dataclass(frozen=True, eq=False)
class Strings:
    """Each cell is its place in `levels`, or -1 for a gap. Blocks share no dictionary, so they can be read apart."""

    codes: Ints
    levels: pa.Array  # Distinct strings, of which some may be unused.

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def nbytes(self) -> int:
        return self.codes.nbytes + self.levels.nbytes

    @cached_property
    def _keys(self) -> Floats:
        return np.array([*map(key_of, self.levels.to_pylist()), np.nan])

    def gaps(self) -> Mask:
        return self.codes < 0

    def floats(self) -> Floats:
        return self._keys.take(self.codes)

    def since(self, origin: int) -> Floats:
        return self.floats() - origin

    def coded(self) -> pa.DictionaryArray:
        return pa.DictionaryArray.from_arrays(pa.array(self.codes, mask=self.gaps()), self.levels, safe=False)

    def places(self, levels: Sequence[Level]) -> Ints:
        wanted = pa.array([level if isinstance(level, str) else None for level in levels], pa.string())
        return np.append(_places(self.levels, wanted), np.int32(-1)).take(self.codes)

    def take(self, places: Ints | slice) -> "Strings":
        """A few rows keep only their own levels, or a sample would hold all the text of the table."""
        codes = self.codes[places]
        return Strings(codes, self.levels) if len(self.levels) <= len(codes) // 8 else strings_of(codes, self.levels)


@dataclass(frozen=True, eq=False)
class Sparse:
    """Several columns of numbers that are mostly 0. They go together, since there may be tens of thousands."""

    matrix: Any  # A scipy.sparse.csc_array of rows by columns.

    def __len__(self) -> int:
        return self.matrix.shape[0]

    @property
    def nbytes(self) -> int:
        return self.matrix.data.nbytes + self.matrix.indices.nbytes

    def nonzeros(self, place: int) -> tuple[Ints, np.ndarray]:
        start, stop = self.matrix.indptr[place : place + 2]
        return self.matrix.indices[start:stop], self.matrix.data[start:stop]

    def column(self, place: int) -> Numbers:
        rows, values = self.nonzeros(place)
        dense = np.zeros(len(self), np.result_type(values, np.float32))
        dense[rows] = values
        return Numbers(dense)

    def take(self, places: Ints | slice) -> "Sparse":
        return Sparse(self.matrix[places])


Stored = Numbers | Strings | Sparse


def key_of(level: Level) -> float:
    """The number that stands for `level`. A string's is a hash, so it is the same in every block and file."""
    if isinstance(level, str):
        return float(int.from_bytes(hashlib.blake2b(level.encode(), digest_size=7).digest()) >> 3)
    return level


def numbers_of(cells: pa.Array, rounded: bool = False) -> Numbers:
    """Arrow's integers, floats, or times as seconds. The result may share their memory."""
    kind = cells.type
    if pa.types.is_floating(kind) or (kind == pa.uint64() and (pc.max(cells).as_py() or 0) >= 2**63 - 1):
        floats = cells.cast(pa.float32() if kind.bit_width <= 32 else pa.float64(), safe=False)
        values = floats.to_numpy(zero_copy_only=False)
        return Numbers(values, rounded=True) if rounded and kind == pa.float32() else narrowed(values)
    if not pa.types.is_integer(kind):
        cells = cells.view(pa.int64() if kind.bit_width == 64 else pa.int32())
    gaps = cells.is_null().to_numpy(zero_copy_only=False) if cells.null_count else None
    values = (cells.fill_null(0) if cells.null_count else cells).to_numpy()
    if pa.types.is_date32(kind):
        return _whole(values * np.int64(_SECONDS_A_DAY), gaps)
    return _whole(values, gaps, PER_SECOND["ms" if pa.types.is_date64(kind) else getattr(kind, "unit", "s")])


def narrowed(values: Floats) -> Numbers:
    """In the narrowest type that gives back every bit, since gaps are filled by a hash of the bits beside them."""
    if _are_whole(values[:_TRIAL_ROWS]) and _are_whole(values):
        gaps = np.isnan(values)
        whole = _whole(np.where(gaps, 0, values).astype(np.int64), gaps if gaps.any() else None)
        if whole.values.itemsize < values.itemsize:
            return whole
    if values.dtype == np.float64 and _fit_float32(values[:_TRIAL_ROWS]) and _fit_float32(values):
        return Numbers(values.astype(np.float32))
    return Numbers(values)


def _are_whole(values: Floats) -> bool:
    with np.errstate(invalid="ignore"):  # A value that no integer holds comes back as another.
        again = values.astype(np.int64).astype(values.dtype)
    bits = f"u{values.itemsize}"
    return bool(((again.view(bits) == values.view(bits)) | np.isnan(values)).all())


def _fit_float32(values: Floats) -> bool:
    with np.errstate(over="ignore", invalid="ignore"):
        return bool(((values.astype(np.float32) == values) | np.isnan(values)).all())


def _whole(values: Ints, gaps: Mask | None, divisor: int = 1) -> Numbers:
    """`values` are 0 at the `gaps`."""
    low, high = int(values.min(initial=0)), int(values.max(initial=0)) + (gaps is not None)
    kind = next((kind for kind in _WHOLE_TYPES if np.iinfo(kind).min <= low and high <= np.iinfo(kind).max), None)
    if gaps is None:
        return Numbers(values.astype(kind, copy=False), divisor)
    if kind is None:  # No integer is left to stand for a gap.
        return Numbers(np.where(gaps, np.nan, values / divisor))
    narrow = values.astype(kind)
    np.putmask(narrow, gaps, np.iinfo(kind).max)
    return Numbers(narrow, divisor, has_gaps=True)


def strings_of(codes: Ints, entries: pa.Array) -> Strings:
    """The cells `entries[codes]`, where -1 is a gap, and entries may be null, repeated or unused."""
    is_used = np.zeros(len(entries) + 1, bool)
    is_used[codes] = True
    used = np.flatnonzero(is_used[:-1])
    encoded = entries.take(used).dictionary_encode()
    renumbered = np.full(len(is_used), -1, np.min_scalar_type(-len(encoded.dictionary) - 1))
    renumbered[used] = encoded.indices.fill_null(-1).to_numpy()
    return Strings(renumbered.take(codes), encoded.dictionary)


def joined(parts: Sequence[Any]) -> Stored:
    """The parts of one column, end to end, in memory of their own."""
    first = parts[0]
    if isinstance(first, Sparse):
        import scipy.sparse

        return Sparse(scipy.sparse.vstack([part.matrix for part in parts], format="csc"))
    if isinstance(first, Strings):
        starts = np.cumsum([0, *(len(part.levels) for part in parts)])
        codes = [np.where(part.gaps(), -1, part.codes + start) for part, start in zip(parts, starts)]
        return strings_of(np.concatenate(codes), pa.concat_arrays([part.levels for part in parts]))
    if len({(part.values.dtype, part.divisor, part.has_gaps, part.rounded) for part in parts}) == 1:
        return replace(first, values=np.concatenate([part.values for part in parts]))
    if all(part.is_integer and part.divisor == first.divisor for part in parts):
        values, gaps = np.concatenate([part.values for part in parts]), np.concatenate([part.gaps() for part in parts])
        return _whole(np.where(gaps, 0, values), gaps if gaps.any() else None, first.divisor)
    return Numbers(np.concatenate([part.floats() for part in parts]))


def _places(cells: pa.Array, wanted: pa.Array) -> Ints:
    return pc.index_in(cells, wanted).fill_null(-1).to_numpy()
