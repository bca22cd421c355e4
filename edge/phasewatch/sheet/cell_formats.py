"""Applying Excel's formats for numbers and dates, to get the text that a cell shows."""

import re
from datetime import date
from functools import lru_cache
from typing import Any

from phasewatch.sheet.cells import Formatted

_FORMAT_PART = re.compile(r'"([^"]*)"|\\(.)|\[[^]]*]|[_*].|([0#][0#,]*(?:\.[0#]*)?|(?i:general))|(;.*)|(.)')

_DATE_PARTS = {
    "yyyy": "%Y",
    "yy": "%y",
    "mmmm": "%B",
    "mmm": "%b",
    "mm": "%m",
    "m": "%-m",
    "dd": "%d",
    "d": "%-d",
}


def shown_cell(value: Any, number_format: str) -> str:
    """Apply an Excel format. Of an unusual one, only the percent sign is applied."""
    if isinstance(value, date):
        pattern = re.sub(r'\[.*?]|;.*|[\\"]', "", number_format.lower())
        if pattern == "mm-dd-yy" or re.search("[hs]", pattern):  # the first stands for the PC's own format
            return str(value).removesuffix(" 00:00:00")
        pattern = re.sub("|".join(_DATE_PARTS), lambda part: _DATE_PARTS[part[0]], pattern)
        return Formatted(value.strftime(pattern), value.isoformat())
    if type(value) not in (int, float):
        return str(value).strip()
    before, digits, after, factor = _parse_format(number_format)
    return Formatted(f"{before}{value * factor:{digits}}{after}", value * factor)


@lru_cache(maxsize=256)
def _parse_format(number_format: str) -> tuple[str, str, str, int]:
    """Give the text before the number, its format in Python's terms, the text after it, and its factor."""
    parts = _FORMAT_PART.findall(number_format)
    factor = 100 if any(sign == "%" for *_, sign in parts) else 1
    texts = [quoted + escaped + sign for quoted, escaped, _, _, sign in parts]
    places = [place for place, part in enumerate(parts) if part[2]]
    if len(places) != 1 or "?" in texts:
        return "", ".15g", "%" if factor == 100 else "", factor
    whole, point, decimals = parts[places[0]][2].partition(".")
    digits = f"0{whole.count('0') + len(point + decimals)}{',' * (',' in whole)}.{len(decimals)}f"
    if "#" in decimals or whole.isalpha():
        digits = ".15g"
    return "".join(texts[: places[0]]), digits, "".join(texts[places[0] :]), factor
