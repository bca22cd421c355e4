"""The one place where a scan file's bytes become text, and a header's text a number."""

from math import isfinite


def text_of(data: bytes | bytearray) -> str:
    """Read bytes as UTF-8. Other bytes become escapes, so that names stay distinct and can be typed."""
    return data.decode("utf-8-sig", "backslashreplace")


def number_in(text: str | None) -> float | None:
    """Read a header's finite number, with a decimal point or comma, or give None."""
    try:
        value = float((text or "").replace(",", "."))
    except ValueError:
        return None
    return value if isfinite(value) else None
