"""The one place where a scan file's bytes become text."""


def text_of(data: bytes | bytearray) -> str:
    """Read bytes as UTF-8. Other bytes become escapes, so that names stay distinct and can be typed."""
    return data.decode("utf-8-sig", "backslashreplace")
