"""Noticing a sample's name that a spreadsheet has turned into a number or a date."""

import calendar
import re

_NUMBER = re.compile(r"\d+([.,]\d*)?([eE][+-]?\d+)?")
_MONTHS = {name.lower(): number for number, name in enumerate(calendar.month_abbr) if name}


def changed_by_spreadsheet(row_name: str, sample_name: str) -> bool:
    """Say whether typing sample_name into a spreadsheet could have given row_name, as 001 gives 1."""
    typed = sample_name.rpartition("/")[2]
    if typed == row_name:
        return False
    if _NUMBER.fullmatch(row_name) and _NUMBER.fullmatch(typed):
        return float(row_name.replace(",", ".")) == float(typed.replace(",", "."))
    shown, parts = _date_parts(row_name), _date_parts(typed)
    is_date = len(shown) == 3 or (len(shown) == 2 and re.search("[A-Za-z]", row_name))
    return bool(is_date and len(parts) in (2, 3) and all(parts.count(n) <= shown.count(n) for n in parts))


def changed_name_message(row_name: str, sample_name: str) -> str:
    """Word the problem that changed_by_spreadsheet has found."""
    return (
        f'The row "{row_name}" may be meant for the sample "{sample_name}": spreadsheets turn such names '
        "into numbers or dates. Format the name column as Text, and type the name again."
    )


def _date_parts(name: str) -> list[int]:
    """Give the day, month and two-digit year in any order, or nothing if the name holds anything else."""
    parts = [str(_MONTHS.get(part, part)) for part in re.split(r"[-./ ]+", name.lower())]
    return (
        [int(part) % 2000 for part in parts] if all(re.fullmatch(r"\d{1,4}", part) for part in parts) else []
    )
