"""Which sample a file belongs to, going by its path."""

import re
import unicodedata
from collections.abc import Iterable
from enum import IntEnum
from pathlib import PurePath
from typing import NamedTuple

from phasewatch.store.records import Place

UNASSIGNED = "unassigned"
SEPARATORS = re.compile(r"[\s_-]+")
WORD_END = re.compile(r"[\W_]|$")


class Rule(IntEnum):
    """In order of precedence."""

    PATTERN = 1
    SHEET = 2
    FOLDER = 3
    NONE = 4


class Claim(NamedTuple):
    rule: Rule
    sample: str


class Namer:
    def __init__(self, sheet_names: Iterable[str], patterns: Iterable[str] = ()) -> None:
        self._patterns = [re.compile(pattern) for pattern in patterns]
        self._exact = set(sheet_names)
        self._loose: dict[str, str | None] = {}
        for name in self._exact:
            self._loose[_loosely(name)] = None if _loosely(name) in self._loose else name
        self._claims: dict[Place, Claim] = {}

    def claim(self, place: Place) -> Claim:
        if place not in self._claims:
            self._claims[place] = Claim(*self._name(place))
        return self._claims[place]

    def sheet_name(self, text: str) -> str | None:
        """The sheet's spelling of a name. Case and the kind of separator matter only between two rows."""
        return text if text in self._exact else self._loose.get(_loosely(text))

    def sheet_name_in(self, folders: list[str], file_name: str) -> str | None:
        """The innermost folder that the sheet names, else the longest name that starts the file's."""
        if not self._exact:
            return None
        paths = ["/".join(folders[:end]) for end in range(len(folders), 1, -1)]
        stem = file_name.rpartition(".")[0] or file_name
        starts = [stem[: end.start()] for end in WORD_END.finditer(stem)]  # coil-1 does not start coil-17
        return next(filter(None, map(self.sheet_name, (*paths, *folders[::-1], *starts[::-1]))), None)

    def _name(self, place: Place) -> tuple[Rule, str]:
        *folders, file_name = place.path.split("/")
        for pattern in self._patterns:
            match = pattern.search(place.path if "/" in pattern.pattern else file_name)
            if match and match["sample"]:
                return Rule.PATTERN, self.sheet_name(match["sample"]) or match["sample"]
        name = self.sheet_name_in(folders, file_name)
        if not name and not folders:
            name = self.sheet_name(place.folder.rpartition("/")[2])
        if name:
            return Rule.SHEET, name
        name = "/".join(folders) or UNASSIGNED
        return Rule.NONE if name == UNASSIGNED else Rule.FOLDER, name


def sheet_name_for(path: PurePath, names: Iterable[str]) -> str | None:
    """The one of a sheet's names that a file's path matches."""
    return Namer(names).sheet_name_in(list(path.parent.parts), path.name)


def _loosely(name: str) -> str:
    return SEPARATORS.sub(" ", unicodedata.normalize("NFKC", name).casefold()).strip()
