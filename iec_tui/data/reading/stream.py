"""A text file as blocks of whole lines, whatever its compression, encoding and line ends."""

import codecs
import io
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from iec_tui.data.reading.compression import blocks
from iec_tui.data.reading.options import MAX_LINE_BYTES
from iec_tui.errors import IecError

BLOCK_BYTES = 2**22
SMALL_BYTES = 2**25
HEAD_BYTES = 2**18


@dataclass(frozen=True)
class Lines:
    text: str  # With "\n" for every line end.
    first_line: int
    line_ends: int
    share: float  # Of the file, up to the end of this block.
    is_last: bool
    encoding: str

    def split(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n")


def is_large(path: Path) -> bool:
    """Whether there is enough text to be worth a preview and a cache, going by how its start unpacks."""
    size, unpacked, share = path.stat().st_size, 0, 1.0
    for block, share in blocks(path, HEAD_BYTES):
        if (unpacked := unpacked + len(block)) > SMALL_BYTES or share * size >= HEAD_BYTES:
            break
    return unpacked > SMALL_BYTES * share


def _last_line_end(text: str) -> int:
    return text.rfind("\n") + 1


def blocks_of_lines(
    path: Path, encoding: str | None, last_row_end: Callable[[str], int] = _last_line_end, size: int = 0
) -> Iterator[Lines]:
    """Each of about `size` bytes, by default `BLOCK_BYTES`."""
    pending, first_line, share, used, size = "", 1, 0.0, "", size or BLOCK_BYTES
    for text, share_after, used in _texts(path, encoding, size):
        # A short tail stays with the block before it, so that a last row can be judged against those above.
        cut = last_row_end(pending) if len(text) > size // 8 else 0
        if cut:
            line_ends = pending.count("\n", 0, cut)
            yield Lines(pending[:cut], first_line, line_ends, share, False, used)
            first_line += line_ends
        pending, share = pending[cut:] + text, share_after
        if len(pending) > MAX_LINE_BYTES and pending.find("\n", 0, MAX_LINE_BYTES) < 0:
            raise IecError(f"Line {first_line:,} is longer than {MAX_LINE_BYTES >> 20} MB", "Check that it is a table")
    yield Lines(pending, first_line, pending.count("\n"), 1.0, True, used)


def _texts(path: Path, encoding: str | None, size: int) -> Iterator[tuple[str, float, str]]:
    """ASCII reads the same in UTF-8 and Windows-1252, so the first block with anything else decides."""
    decoder, newlines = None, io.IncrementalNewlineDecoder(None, translate=True)
    try:
        for block, share in blocks(path, size):
            final = len(block) < size
            if decoder is None and (encoding or not block.isascii() or b"\0" in block):
                encoding = encoding or _encoding_of(block, final)
                decoder = codecs.getincrementaldecoder(encoding)()
            text = newlines.decode(decoder.decode(block, final) if decoder else block.decode(), final)
            yield text.removeprefix("\ufeff"), share, encoding or "utf_8"
    except (UnicodeError, LookupError) as error:
        raise IecError(f"It cannot be read as {encoding}", "Name its encoding with --encoding") from error


def _encoding_of(block: bytes, is_last: bool) -> str:
    import charset_normalizer

    is_wide = block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or block.count(0) > len(block) // 4
    allowed = ["utf_16", "utf_16_le", "utf_16_be"] if is_wide else ["utf_8", "cp1252"]
    whole_lines = block if is_wide or is_last else block[: block.rfind(b"\n") + 1] or block
    # However odd the text looks: a table may be all accents and symbols.
    found = charset_normalizer.from_bytes(
        whole_lines, cp_isolation=allowed, threshold=math.inf, preemptive_behaviour=False
    )
    if not (best := found.best()):
        raise IecError("It is not text in UTF-8, UTF-16 or Windows-1252", "If it is a table, give its --encoding")
    # Bytes are almost never valid UTF-8 by accident, however messy the text looks.
    return "utf_8" if any("utf_8" in match.could_be_from_charset for match in found) else best.encoding
