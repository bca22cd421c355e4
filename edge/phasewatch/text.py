"""Text for users: names made safe to store and to print, counts and lists."""

import re
from collections.abc import Sequence

from phasewatch.errors import Refusal

CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def plain_text(text: object) -> str:
    """Make a path or typed text fit for JSON: bytes that are not UTF-8 become escapes."""
    return str(text).encode(errors="surrogateescape").decode(errors="backslashreplace")


def printable(text: str) -> str:
    """Escape control characters, so that a name cannot start a line or control the terminal."""
    return CONTROL_CHARACTERS.sub(lambda found: repr(found[0])[1:-1], text)


LONGEST_TEXT = 1000


def typed_text(text: str, what: str) -> str:
    """Check and trim what a user typed. what names it in a refusal."""
    if not text.strip():
        raise Refusal(f"Give {what}.")
    if len(text) > LONGEST_TEXT:
        raise Refusal(f"Keep {what} to {LONGEST_TEXT} characters.")
    return plain_text(text.strip())


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], most: int = 10) -> str:
    """Join names with commas, and only count those beyond the most."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def natural_order(text: str) -> tuple[str, str]:
    """Give a key that sorts coil-9 before Coil-17."""
    return re.sub(r"\d+", lambda found: found[0].zfill(20), text.casefold()), text
