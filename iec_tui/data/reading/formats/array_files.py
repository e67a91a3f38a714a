"""Arrow, Feather, ORC and NumPy files."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from iec_tui.data.reading import frames
from iec_tui.data.reading.options import Reading
from iec_tui.data.reading.typed_sources import Typed, of_batches, spread
from iec_tui.errors import IecError


def open_arrow(path: Path, _: Reading) -> Typed:
    def batches(numbers: Sequence[int] = (), places: int | None = None) -> Iterator[pa.RecordBatch]:
        file, options = pa.memory_map(bytes(path)), pa.ipc.IpcReadOptions(included_fields=list(numbers))
        if file.read_at(6, 0) != b"ARROW1":
            file.seek(0)
            return iter(pa.ipc.open_stream(file, options=options))
        reader = pa.ipc.open_file(file, options=options)
        return map(reader.get_batch, spread(reader.num_record_batches, places))

    if (first := next(batches(), None)) is None:
        raise IecError("It has no rows", "Check that it was saved in full")
    rough_rows = max(len(first), path.stat().st_size // (4 * max(first.num_columns, 1)))
    return of_batches(first.schema, rough_rows, batches)


def open_orc(path: Path, _: Reading) -> Typed:
    import pyarrow.orc

    def batches(numbers: Sequence[int], places: int | None) -> Iterator[pa.RecordBatch]:
        file = pyarrow.orc.ORCFile(pa.OSFile(bytes(path)))
        names = [file.schema.names[number] for number in numbers]
        return (file.read_stripe(number, names) for number in spread(file.nstripes, places))

    file = pyarrow.orc.ORCFile(pa.OSFile(bytes(path)))
    return of_batches(file.schema, file.nrows, batches)


def open_npy(path: Path, _: Reading) -> Typed:
    try:
        return frames.array(np.load(path, mmap_mode="r", allow_pickle=False))
    except ValueError as error:
        raise IecError("It is cut short, or holds Python objects", "Save an array of numbers") from error
