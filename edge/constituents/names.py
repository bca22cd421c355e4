"""The names that area can be given."""

from enum import IntEnum


class Constituent(IntEnum):
    """The numbers are stored, so they never change."""

    FERRITE = 0
    BAINITE = 1
    PEARLITE = 2
    MARTENSITE = 3
    AUSTENITE = 4
    OTHER = 5
    UNRESOLVED = 6


CONSTITUENTS = tuple(constituent.name.lower() for constituent in Constituent)
"""The keys of every percent table, in the order of Constituent."""
BCC_CONSTITUENTS = CONSTITUENTS[: Constituent.AUSTENITE]
"""The labeler's classes. The rest come from the indexed phase or from the range check."""
