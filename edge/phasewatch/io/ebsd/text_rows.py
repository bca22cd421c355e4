"""Reads the rows of a text export into points, in blocks on all cores."""

import os
import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from phasewatch.errors import Refusal, Unfinished
from phasewatch.io.ebsd.points import COLUMNS, MAX_POINTS, PHASE, Convention, PointList, Points, check_size
from phasewatch.io.ebsd.row_parser import LONGEST_LINE, PADDING, Syntax, parse_rows
from phasewatch.io.text import text_of
from phasewatch.parallel import in_threads

BLOCK_BYTES = 1 << 20
_LONGEST_HEADER = 1 << 20
_MOST_NAMES = 250
_LONGEST_NAME = 200


class TextFile:
    """An open text export and its first lines."""

    def __init__(self, file: BinaryIO) -> None:
        self.descriptor = file.fileno()
        self.size = os.fstat(self.descriptor).st_size
        # A few zeros pad a name; a sector of them is the unwritten part of a pre-allocated copy.
        written = os.pread(self.descriptor, _LONGEST_HEADER, 0).partition(bytes(512))[0]
        self.head = written.rstrip(b"\0").replace(b"\0", b" ")
        self.newline = b"\r" if b"\n" not in self.head and self.head.count(b"\r") > 1 else b"\n"

    def lines(self, most: int = _LONGEST_HEADER) -> Iterator[tuple[int, str]]:
        """The offset and text of each whole line of the head that is not blank."""
        start = 0
        for _ in range(most):
            if (stop := self.head.find(self.newline, start)) < 0:
                return
            line = text_of(self.head[start:stop]).replace("\xa0", " ")
            if line.strip(" \t\r;,"):
                yield start, line.rstrip()
            start = stop + 1

    def no_rows(self) -> Refusal:
        """Give the refusal for a head that ends before the first row of data."""
        if len(self.head) == _LONGEST_HEADER:
            return Refusal(f"the header is longer than the limit of {_LONGEST_HEADER >> 20} MiB")
        return Unfinished("the file ends before its first row of data; it may still be being written")

    def line_number(self, offset: int) -> int:
        starts = range(0, offset, BLOCK_BYTES)
        blocks = (os.pread(self.descriptor, min(BLOCK_BYTES, offset - start), start) for start in starts)
        return 1 + sum(block.count(self.newline) for block in blocks)


@dataclass(frozen=True)
class RowLayout:
    """Where the rows start and what they hold."""

    offset: int
    width: int
    """Values in a row."""
    wanted: dict[int, int]
    """Position in the row of each of the columns in `phasewatch.io.ebsd.points` that the file has."""
    separator: str = " "
    """Separates values, as tabs always do, and blanks unless values hold them."""
    names: dict[str, int] | None = None
    """For rows that name their phase: filled with the number given to each."""
    blanks_in_values: bool = False


def values_in(line: str, separator: str = " ", blanks_in_values: bool = False) -> list[str]:
    """Split a line into its values, as the row parser does."""
    return re.findall(f"[^\0-\x1f{separator}{'' if blanks_in_values else ' '}]+", line)


def read_rows(text: TextFile, layout: RowLayout, convention: Convention) -> Points:
    """Read all whole rows, up to the end of the file or to the zeros of a pre-allocated copy."""
    sample = text.head[layout.offset : layout.offset + 4 * LONGEST_LINE]
    expected = (text.size - layout.offset) * sample.count(text.newline) // len(sample)
    # Rows grow longer with their coordinates, so the first ones overestimate the count.
    check_size(expected * 2 // 3)
    reader = _BlockReader(text, layout, PointList(min(expected + expected // 8, MAX_POINTS), convention))
    in_threads(reader.read_block, range(len(reader.starts)))
    if reader.error:
        raise reader.error
    return reader.points.finish(layout.wanted, cut=reader.cut)


class _BlockReader:
    """Blocks are parsed side by side into reused buffers, then take turns to append their rows."""

    def __init__(self, text: TextFile, layout: RowLayout, points: PointList) -> None:
        self.text, self.layout, self.points = text, layout, points
        self.starts = range(layout.offset, text.size, BLOCK_BYTES)
        self.wanted = np.array([layout.wanted.get(column, -1) for column in range(COLUMNS)])
        name_column = -1 if layout.names is None else layout.wanted[PHASE]
        last_blank = ord(" ") - layout.blanks_in_values
        self.syntax = Syntax(text.newline[0], ord(layout.separator), last_blank, layout.width, name_column)
        self.appended = [threading.Event() for _ in self.starts]
        self.buffers = threading.local()
        self.ended = self.cut = False
        self.error: Exception | None = None

    def read_block(self, index: int) -> None:
        try:
            try:
                block = None if self.ended else self._parse(self.starts[index])
            finally:
                if index:
                    self.appended[index - 1].wait()
            if block and not self.ended:
                self._append(*block)
        except Exception as error:  # Raised by the caller, once no thread uses the file any more.
            if not self.ended:
                self.ended, self.error = True, error
        finally:
            self.appended[index].set()

    def _parse(self, offset: int) -> tuple[int, bool, bool]:
        """Parse a block's lines. Returns their count, whether the data ends here, and whether it is cut."""
        layout, newline = self.layout, self.text.newline
        length = min(BLOCK_BYTES + LONGEST_LINE, self.text.size - layout.offset)
        if not hasattr(self.buffers, "bytes"):
            self.buffers.bytes = bytearray(length + PADDING)
            self.buffers.columns = np.zeros((COLUMNS, length // (2 * layout.width) + 2), np.float32)
        data = self.buffers.bytes
        length = min(length, self.text.size - offset)
        size = os.preadv(self.text.descriptor, [memoryview(data)[:length]], offset)
        zero = data.find(0, 0, size)
        size = size if zero < 0 else zero
        # The line that holds a block's first byte belongs to the block before.
        start = 0 if offset == layout.offset else data.find(newline, 0, size) + 1 or size
        stop = data.find(newline, BLOCK_BYTES, size) + 1
        last, cut = not stop, False
        if last and size == BLOCK_BYTES + LONGEST_LINE:
            raise self._fault(offset, data.rfind(newline, 0, size) + 1)
        if last:
            stop = max(start, data.rfind(newline, 0, size) + 1)
            rest = values_in(text_of(data[stop:size]), layout.separator, layout.blanks_in_values)
            if zero < 0 and len(rest) >= layout.width and rest[-1] not in "+-":
                data[size], stop = newline[0], size + 1
            else:
                cut = zero >= 0 or size < length or (bool(rest) and not rest[0].startswith("#"))
        text = np.frombuffer(data, np.uint8)
        count, fault = parse_rows(text, start, stop, self.syntax, self.wanted, self.buffers.columns)
        if fault >= 0:
            raise self._fault(offset, fault)
        return count, last, cut

    def _append(self, count: int, last: bool, cut: bool) -> None:
        if self.layout.names is not None:
            self._number_names(self.buffers.columns[PHASE, :count], self.layout.names)
        self.points.append(self.buffers.columns, count)
        self.ended, self.cut = last, cut

    def _number_names(self, offsets: NDArray[np.float32], names: dict[str, int]) -> None:
        """Replace the offsets of names by numbers. The rows of a run share one offset."""
        data, run_starts = self.buffers.bytes, np.flatnonzero(np.diff(offsets, prepend=-1))
        name = re.compile(b"[^\0-\x1f%s]{0,%d}" % (self.layout.separator.strip().encode(), _LONGEST_NAME))
        starts = offsets[run_starts].astype(np.int64).tolist()
        found = [bytes(match[0]) for start in starts if (match := name.match(data, start))]
        numbers = {
            each: names.setdefault(text_of(each).strip(), len(names) + 1) for each in dict.fromkeys(found)
        }
        if len(names) > _MOST_NAMES:
            raise Refusal(f"the rows name more than {_MOST_NAMES} phases")
        offsets[:] = np.repeat([numbers[each] for each in found], np.diff(run_starts, append=len(offsets)))

    def _fault(self, offset: int, at: int) -> Refusal:
        data, newline, layout = self.buffers.bytes, self.text.newline, self.layout
        rest = data[at : at + LONGEST_LINE].partition(newline)[0]
        line = text_of(data[data.rfind(newline, 0, at) + 1 : at] + rest)
        count = len(values_in(line, layout.separator, layout.blanks_in_values))
        if len(rest) == LONGEST_LINE or not count:
            problem = "is far longer than a row of data"
        elif count == layout.width or (count > layout.width == self.syntax.name_column + 1):
            value = values_in(text_of(rest), layout.separator, layout.blanks_in_values)[0]
            problem = f"has {value[:30]!r} where a number should be"
        else:
            problem = f"has {count} values where the first row has {layout.width}"
        return Refusal(f"line {self.text.line_number(offset + at)} {problem}; export the scan again")
