"""The kernel that turns rows of text into columns of numbers, for every text format.

It works on tiles that fit the first-level cache, in three passes: mark where values and lines start, 64 bytes
at a time; cut the marks into rows; convert only the wanted columns, eight digits at a time.
"""

from typing import Any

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
        elif (byte == _POINT or byte == _COMMA) and byte != separator and not in_fraction:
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
def _mark(text: Bytes, start: int, stop: int, newline: int, separator: int, marks: Any) -> Any:
    """List where each value starts and each line ends, and count them."""
    count, after_blank = u64(0), u64(1)
    for base in range(start, stop, 64):
        blank = bits_at_most(text, base, _BLANK) | bits_equal(text, base, separator)
        bits = ~blank & (blank << u64(1) | after_blank) | bits_equal(text, base, newline)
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
def _locate_names(text: Bytes, marks: Any, rows: Any, column: Any, newline: int, out: Any) -> None:
    """Give the offset of the words that end each row; equal words in a run of rows share the first offset."""
    known = -1
    for row in range(len(rows)):
        start, length = np.int64(marks[u64(rows[row]) + column]), 0
        while known >= 0 and text[start + length] == text[known + length] != newline:
            length += 1
        if known < 0 or text[start + length] != text[known + length]:
            known = start  # type: ignore[assignment]
        out[row] = known


@kernel
def parse_rows(
    text: Bytes,
    start: int,
    stop: int,
    newline: int,
    separator: int,
    width: int,
    ends_in_name: bool,
    wanted: NDArray[np.int64],
    out: NDArray[np.float32],
) -> tuple[int, int]:
    """Parse text[start:stop], whole lines of `width` values, putting column wanted[k] in out[k].

    Blank lines and lines that start with # are skipped, and so is a wanted column of -1. With `ends_in_name` the
    last value is any number of words, given as an offset. Returns the row count and a fault's offset, or -1.
    """
    marks = np.empty(LONGEST_LINE + PADDING, np.uint32)
    rows = np.empty(LONGEST_LINE, np.uint32)
    done = 0
    while start < stop:
        tile_end = min(start + LONGEST_LINE, stop)
        while tile_end > start and text[tile_end - 1] != newline:
            tile_end -= 1
        if tile_end == start:
            return done, start
        count = _mark(text, start, tile_end, newline, separator, marks)
        first, found = u64(0), 0
        while first < count:
            last = first
            while text[marks[last]] != newline:
                last += u64(1)
            values = np.int64(last - first)
            if values and text[marks[first]] != _HASH:
                if values < width or (values > width and not ends_in_name):
                    return done, np.int64(marks[first])  # type: ignore[return-value]
                rows[u64(found)] = first
                found += 1
            first = last + u64(1)
        for k in range(len(wanted)):
            if ends_in_name and wanted[k] == width - 1:
                _locate_names(text, marks, rows[:found], u64(wanted[k]), newline, out[k, done:])
            elif wanted[k] >= 0:
                fault = _convert(text, marks, rows[:found], u64(wanted[k]), separator, out[k, done:])
                if fault >= 0:
                    return done, fault
        done += found
        start = tile_end
    return done, -1
