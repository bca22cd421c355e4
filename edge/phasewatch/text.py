"""Making file names and typed text safe to store and to print."""

import re

CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def plain_text(text: object) -> str:
    """A path or typed text that JSON can hold: bytes that are not UTF-8 become escapes."""
    return str(text).encode(errors="surrogateescape").decode(errors="backslashreplace")


def printable(text: str) -> str:
    """A name must not start a line of its own, nor steer the terminal."""
    return CONTROL_CHARACTERS.sub(lambda found: repr(found[0])[1:-1], text)
