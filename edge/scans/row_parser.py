"""The kernel that turns rows of text into columns of numbers, for every text format.

It works on tiles that fit the first-level cache, in three passes: mark where values and lines start, 64 bytes
at a time; cut the marks into rows; convert only the wanted columns, eight digits at a time.
"""

from typing import Any, NamedTuple

import numba
import numpy as np
from numba import uint64 as u64
from numpy.typing import NDArray

from edge.parallel import kernel
from edge.scans.byte_words import bits_at_most, bits_equal, set_bits, trailing_zeros, word_at

LONGEST_LINE = 16384
PADDING = 128
"""Bytes that the buffer must have after the text."""

Bytes = NDArray[np.uint8]
_inlined: Any = numba.njit(inline="always")
_BLANK, _HASH, _PLUS, _COMMA, _MINUS, _POINT, _ZERO, _NINE, _E = b" #+,-.09e"
_LOWER_CASE = 0x20
_TENTHS = 10.0 ** -np.arange(9)


class Syntax(NamedTuple):
    newline: int
    separator: int
    last_blank: int
    """Bytes up to this one separate values too: a blank, or the byte before it where values hold blanks."""
    width: int
    """Values in a row."""
    name_column: int
    """The position of a value that is text, or -1. In the last position it runs to the end of the line."""


@_inlined
def _digits(text: Bytes, at: Any) -> tuple[Any, Any]:
    """The value and the length of a run of up to eight digits."""
    word = word_at(text, at) ^ u64(0x3030303030303030)
    count = trailing_zeros((word | (word + u64(0x7676767676767676))) & u64(0x8080808080808080)) >> u64(3)
    word <<= (u64(64) - (count << u64(3))) & u64(63)
    word = (word * u64(10 * 2**8 + 1) >> u64(8)) & u64(0x00FF00FF00FF00FF)
    word = (word * u64(100 * 2**16 + 1) >> u64(16)) & u64(0x0000FFFF0000FFFF)
    return np.int64(word * u64(10000 * 2**32 + 1) >> u64(32)), count


@kernel
def _any_number(text: Bytes, at: int, separator: int) -> tuple[float, bool]:
    """A value in any spelling, and whether it is a number at all."""
    while text[at] == _BLANK:
        at += 1
    sign = -1.0 if text[at] == _MINUS else 1.0
    at += text[at] == _MINUS or text[at] == _PLUS
    word = word_at(text, at) & u64(0xFFFFFF) | u64(0x202020)
    if word == 0x6E616E or word == 0x666E69 or word == 0x232E31:  # nan, inf, and Windows' 1.#IND
        return np.nan, True
    value, digits, exponent, in_fraction = 0.0, 0, 0.0, False
    while True:
        byte = text[at]
        if _ZERO <= byte <= _NINE:
            value = value * 10 + (byte - _ZERO)
            digits += 1
            exponent -= in_fraction
        elif byte in (_POINT, _COMMA) and byte != separator and not in_fraction:
            in_fraction = True
        else:
            break
        at += 1
    if text[at] | _LOWER_CASE == _E:
        direction = -1.0 if text[at + 1] == _MINUS else 1.0
        at += 1 + (text[at + 1] == _MINUS or text[at + 1] == _PLUS)
        power, length = _digits(text, u64(at))
        exponent += direction * power
        digits *= length > 0
        at += np.int64(length)
    return sign * value * 10.0**exponent, digits > 0 and (text[at] <= _BLANK or text[at] == separator)


@_inlined
def _mark(text: Bytes, start: int, stop: int, syntax: Syntax, marks: Any) -> Any:
    """List where each value starts and each line ends, and count them."""
    count, after_blank = u64(0), u64(1)
    for base in range(start, stop, 64):
        blank = bits_at_most(text, base, syntax.last_blank) | bits_equal(text, base, syntax.separator)
        bits = ~blank & (blank << u64(1) | after_blank) | bits_equal(text, base, syntax.newline)
        after_blank = blank >> u64(63)
        if stop - base < 64:
            bits &= (u64(1) << u64(stop - base)) - u64(1)
        slot = count
        count += set_bits(bits)
        while slot < count:
            # Writing past the count is cheaper than a loop whose length the processor cannot predict.
            for _ in range(14):
                marks[slot] = u64(base) + trailing_zeros(bits)
                bits &= bits - u64(1)
                slot += u64(1)
    return count


@_inlined
def _convert(text: Bytes, marks: Any, rows: Any, column: Any, separator: int, out: Any) -> int:
    """Convert one column. Returns where a value that is no number starts, or -1."""
    comma = _POINT if separator == _COMMA else _COMMA
    for row in range(len(rows)):
        start = u64(marks[u64(rows[row]) + column])
        whole, length = _digits(text, start)
        value, end = float(whole), start + length
        if text[end] == _POINT or text[end] == comma:
            fraction, decimals = _digits(text, end + u64(1))
            value += fraction * _TENTHS[decimals]
            end += decimals + u64(1)
            length = min(length, decimals)
        if length == 0 or (text[end] > _BLANK and text[end] != separator):
            value, is_number = _any_number(text, np.int64(start), separator)
            if not is_number:
                return np.int64(start)  # type: ignore[return-value]
        out[row] = value
    return -1


@_inlined
def _locate_names(text: Bytes, marks: Any, rows: Any, column: Any, out: Any) -> None:
    """Give the offset of each name. Rows whose text is the same up to the next value share the first one's."""
    known, known_length = 0, -1
    for row in range(len(rows)):
        mark = u64(rows[row]) + column
        start, same = np.int64(marks[mark]), 0
        length = np.int64(marks[mark + u64(1)]) - start
        while length == known_length and same < length and text[start + same] == text[known + same]:
            same += 1
        if same < length:
            known, known_length = start, length  # type: ignore[assignment]
        out[row] = known


@kernel
def parse_rows(
    text: Bytes, start: int, stop: int, syntax: Syntax, wanted: NDArray[np.int64], out: NDArray[np.float32]
) -> tuple[int, int]:
    """Parse the whole lines of text[start:stop], putting column wanted[k] in out[k], or a name's offset.

    Blank lines and lines that start with # are skipped, and so is a wanted column of -1. Returns the row count,
    and the offset of a fault or -1.
    """
    newline, width, ends_in_name = syntax.newline, syntax.width, syntax.name_column == syntax.width - 1
    marks = np.empty(LONGEST_LINE + PADDING, np.uint32)
    rows = np.empty(LONGEST_LINE, np.uint32)
    done = 0
    while start < stop:
        tile_end = min(start + LONGEST_LINE, stop)
        while tile_end > start and text[tile_end - 1] != newline:
            tile_end -= 1
        if tile_end == start:
            return done, start
        count = _mark(text, start, tile_end, syntax, marks)
        first, found = u64(0), 0
        while first < count:
            last = first
            while text[marks[last]] != newline:
                last += u64(1)
            values = np.int64(last - first)
            if values and text[marks[first]] != _HASH:
                if values < width or (values > width and not ends_in_name):
                    return done, np.int64(marks[first])  # type: ignore[return-value]
                marks[first + u64(width)] = marks[last]
                rows[u64(found)] = first
                found += 1
            first = last + u64(1)
        for k in range(len(wanted)):
            if 0 <= wanted[k] == syntax.name_column:
                _locate_names(text, marks, rows[:found], u64(wanted[k]), out[k, done:])
            elif wanted[k] >= 0:
                fault = _convert(text, marks, rows[:found], u64(wanted[k]), syntax.separator, out[k, done:])
                if fault >= 0:
                    return done, fault
        done += found
        start = tile_end
    return done, -1
