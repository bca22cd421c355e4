"""A sample's row as typed KEY=VALUE pairs."""

import re
from collections.abc import Iterable

from phasewatch.errors import Refusal
from phasewatch.sheet.building import build_row, column_values
from phasewatch.sheet.columns import TEXT, near_miss
from phasewatch.sheet.header import (
    find_key,
)
from phasewatch.sheet.row import SampleRow
from phasewatch.sheet.values import NO_VALUE, Habits, is_share, read_cell


def split_pairs(text: str) -> list[str]:
    """Split "C=0,2, Mn = 5; anneal_min=2 h" before each key."""
    return [pair for pair in re.split(r"(?<![\s,;])[\s,;]+(?=[^\W\d][\w+-]*\s*=)", text.strip(" ,;")) if pair]


def row_from_pairs(pairs: Iterable[str], base: SampleRow) -> SampleRow:
    """Change a row by typed KEY=VALUE pairs. An empty value clears its key."""
    values = column_values(base)
    for pair in pairs:
        key, equals, text = (part.strip() for part in pair.partition("="))
        if not (found := find_key(key) if equals else None):
            hint = near_miss(key) if equals else None
            advice = f"Did you mean {hint}?" if hint else "Write it like C=0.2 or anneal_c=700."
            raise Refusal(f'"{pair}" sets no known column. {advice}')
        column, unit = found
        for replaced in column.sides:
            values.pop(replaced, None)
        try:
            values |= {} if text.lower() in NO_VALUE else read_cell(text, column, unit, Habits())
        except Refusal as refusal:
            raise Refusal(f'{column.key} is "{text[:60]}", {refusal}.') from refusal
    row = build_row(values, base)
    return base if base.specimen.fault else row  # the typed values alone would pass for the whole row


def row_pairs(row: SampleRow) -> list[str]:
    """Give the pairs from which row_from_pairs makes this row again."""
    return [
        f"{column.key}={value}"
        if column.quantity is TEXT
        else f"{column.key}={value:.10g}" + ("%" if is_share(column) and 0 < value < 1 else "")
        for column, value in column_values(row).items()
    ]
