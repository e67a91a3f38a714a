"""Lists of cells of unequal length, one list a record, worked on without a loop in Python."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iec_tui.arrays import Ints, Mask


def mask_of(flags: pa.Array) -> Mask:
    return flags.fill_null(False).to_numpy(zero_copy_only=False)


def lengths_of(cells: pa.ListArray) -> Ints:
    return np.diff(cells.offsets.to_numpy())


def holds(cells: pa.ListArray, flags: pa.Array | Mask) -> Mask:
    """Whether each record has a cell that is flagged. `flags` go with `cells.values`."""
    return np.bincount(pc.list_parent_indices(cells).filter(flags).to_numpy(), minlength=len(cells)) > 0


def relisted(cells: pa.ListArray, values: pa.Array) -> pa.ListArray:
    return pa.ListArray.from_arrays(cells.offsets, values)


def patched(cells: pa.ListArray, places: Ints, others: pa.ListArray) -> pa.ListArray:
    """With the records at `places` replaced."""
    if not len(places):
        return cells
    order = np.arange(len(cells))
    order[places] = len(cells) + np.arange(len(places))
    return pa.concat_arrays([cells, others]).take(order)


def column_at(cells: pa.ListArray, place: int) -> pa.Array:
    """With "" for the records that are too short."""
    offsets = cells.offsets.to_numpy()
    wanted = offsets[:-1] + place
    is_absent = wanted >= offsets[1:]
    return cells.values.take(pa.array(wanted, mask=is_absent if is_absent.any() else None)).fill_null("")
