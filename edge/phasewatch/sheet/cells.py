"""A cell is its text. A workbook's number or date also has an exact value."""

import re
import unicodedata
from typing import Self

_DIGITS = re.compile(r"[-−]?[.,]?\d(?:[\d.,\s'’]*\d)?(?:E[+-]\d+)?")
_ERROR = re.compile(r"#(?:[^\W\d][\w/¡¿ ]*[!?]|N/[AD]|NV|#+)|Err:\d+")


class Formatted(str):
    """The text that a workbook shows for a number or a date."""

    exact: str
    """The same text with the number unrounded, or the date as year-month-day."""

    def __new__(cls, shown: str, value: float | str) -> Self:
        cell = super().__new__(cls, shown.strip())
        if isinstance(value, str):
            cell.exact = value
        else:
            with_unit, found = _DIGITS.subn(f"{value:.15g}", cell, count=1)
            cell.exact = with_unit if found else f"{value:.15g}"
        return cell


def exact_text(cell: str) -> str:
    """Give the text from which a cell's value is read."""
    return cell.exact if isinstance(cell, Formatted) else cell


def plain_signs(cell: str) -> str:
    """Give exact_text with the usual digits, spaces and minus sign."""
    return unicodedata.normalize("NFKC", exact_text(cell)).replace("−", "-").lstrip("'")


def why_broken(cell: str) -> str | None:
    """Say why a spreadsheet has no value for this cell, if it has none."""
    if cell.startswith("="):
        return "a formula with no saved value. Open the file in Excel or LibreOffice, and save it"
    return "an error of the spreadsheet" if _ERROR.fullmatch(cell) else None


def column_letters(place: int) -> str:
    """Name a column as spreadsheets do: 0 is A, and 26 is AA."""
    return (column_letters(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)


def words(text: str) -> list[str]:
    """Split a heading into lower-case words, with its signs spelled out."""
    text = unicodedata.normalize("NFKC", text).lower()
    for sign, word in (("μ", "u"), ("å", "a"), ("σ", " sigma "), ("γ", " gamma "), ("%", " pct ")):
        text = text.replace(sign, word)
    return re.findall(r"[^\W_]+", text)


def squeezed(text: str) -> str:
    """Give a heading without its letter case, spaces and punctuation."""
    return "".join(words(text[:200]))
