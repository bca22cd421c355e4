"""The stored sample sheets: what each governs, and which row a sample takes."""

from collections import ChainMap, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import msgspec

from phasewatch.ms_sigma.specimen import Specimen
from phasewatch.samples.moves import WatchedFolders
from phasewatch.samples.naming import folder_name, sample_key
from phasewatch.sheet.row import SampleRow
from phasewatch.store.filing_actions import Sheet

EVERYWHERE = ""


class Identity(NamedTuple):
    """What makes a sample one sample: a name, and the folder within which that name holds."""

    scope: str
    """An absolute path, or EVERYWHERE."""
    key: str


@dataclass(eq=False)
class StoredSheet:
    file: str
    given: bool = False
    gone: bool = False
    problems: tuple[str, ...] = ()
    cells: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Each SampleRow as JSON, by its name."""
    added_at: dict[str, float] = field(default_factory=dict)

    def apply(self, change: Sheet, time: float) -> None:
        self.given, self.gone, self.problems = change.given, change.gone, change.problems
        for name, row in change.rows.items():
            if row is None:
                self.cells.pop(name, None)
            else:
                self.cells[name] = row
                self.added_at.setdefault(name, time)

    @cached_property
    def rows(self) -> dict[str, SampleRow]:
        return msgspec.convert(self.cells, dict[str, SampleRow])


class SheetRow(NamedTuple):
    sheet: StoredSheet
    row: SampleRow


class Sheets:
    def __init__(self, sheets: Iterable[StoredSheet], watched: WatchedFolders) -> None:
        self._watched = watched
        self._in_folder: dict[str, dict[str, Identity]] = defaultdict(dict)
        self.rows: dict[Identity, list[SheetRow]] = defaultdict(list)
        self.ever_named: set[str] = set()
        """The keys of all rows, with those that were removed."""
        at_top: dict[str, list[Identity]] = defaultdict(list)
        for sheet in sorted(sheets, key=lambda each: (len(self.folder_of(each)), each.file)):
            folder, place = self.folder_of(sheet), watched.place_of(sheet.file)
            governing = self.governing(folder)
            self.ever_named.update(map(sample_key, sheet.added_at))
            for name, row in sorted(sheet.rows.items()):
                key = sample_key(name)
                identity = governing.get(key, Identity(folder, key))
                if key not in governing and place and not sheet.given:
                    if sample_key(folder_name(place.path.split("/")[:-1])) == key:
                        identity = Identity(place.folder, key)  # the sheet lies in its sample's own folder
                    elif folder == place.folder:  # each watched folder may hold a copy of the lab's sheet
                        equal = (each for each in at_top[key] if same_values(self.rows[each][0].row, row))
                        at_top[key].append(identity := next(equal, identity))
                self._in_folder[folder][key] = identity
                self.rows[identity].append(SheetRow(sheet, row))

    def folder_of(self, sheet: StoredSheet) -> str:
        """Give the folder below which a sheet governs."""
        place = self._watched.place_of(sheet.file)
        file = PurePosixPath(place.folder, place.path) if place else PurePosixPath(sheet.file)
        return EVERYWHERE if sheet.given else str(file.parent)

    def governing(self, folder: str) -> Mapping[str, Identity]:
        """Give the samples, by key, that sheets name for the files in an absolute folder."""
        above = accumulate(folder.split("/"), "{}/{}".format)  # the first is EVERYWHERE
        found = [self._in_folder[each] for each in above if each in self._in_folder]
        return found[0] if len(found) == 1 else ChainMap(*found)

    def choose(self, name: str, rows: list[SheetRow]) -> tuple[SampleRow, str | None]:
        """Give a sample's row, and a warning if it overrules another. Equal claims give a faulty row."""
        first, *others = sorted(rows, key=lambda each: self._standing(each.sheet), reverse=True)
        rival = next((each.sheet for each in others if not same_values(each.row, first.row)), None)
        if rival is None or (first.sheet.given and not rival.given):
            return msgspec.structs.replace(first.row, sample=name), None
        files = first.sheet.file if rival is first.sheet else f"{first.sheet.file} and {rival.file}"
        clash = f"The rows for {name} in {files} differ."
        if self._standing(rival) == self._standing(first.sheet):
            fault = f"{clash} Keep one of them, or give them different names."
            return SampleRow(sample=name, specimen=Specimen(fault=fault), questions=(fault,)), None
        why = "is gone" if rival.gone else "is no longer watched"
        return msgspec.structs.replace(first.row, sample=name), f"{clash} The first counts: the second {why}."

    def spelling(self, rows: list[SheetRow]) -> str:
        return max(rows, key=lambda each: self._standing(each.sheet)).row.sample

    def _standing(self, sheet: StoredSheet) -> tuple[bool, bool, bool]:
        watched = any(PurePosixPath(sheet.file).is_relative_to(each) for each in self._watched.folders)
        return sheet.given, not sheet.gone, watched


def same_values(one: SampleRow, other: SampleRow) -> bool:
    return msgspec.structs.replace(one, sample=other.sample, notes=other.notes, advice=other.advice) == other
