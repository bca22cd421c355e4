"""What a store's records say about which sample each scan is in, and about each sample's row."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from itertools import islice, product
from typing import Any, NamedTuple

import msgspec

from phasewatch.samples.claims import NO_SAMPLE
from phasewatch.samples.filing_words import filing_words
from phasewatch.samples.moves import WatchedFolders
from phasewatch.samples.naming import UNASSIGNED, sample_key
from phasewatch.samples.placement import Placement
from phasewatch.samples.released import ReleasedRules, released_rows
from phasewatch.samples.scan_filing import file_scans
from phasewatch.samples.sheets import EVERYWHERE, Identity, SheetRow, Sheets, StoredSheet, same_values
from phasewatch.samples.stays import Stays
from phasewatch.samples.typed import Typed, merge_questions, typed_over
from phasewatch.samples.versions import Versions, group_versions
from phasewatch.sheet.account import Partners
from phasewatch.sheet.names import changed_by_spreadsheet, changed_name_message
from phasewatch.sheet.row import SampleRow
from phasewatch.store.actions import ActionRecord
from phasewatch.store.filing_actions import Configure, Enter, Keep, Sheet, Upgrade, Watch
from phasewatch.store.naming_actions import Answers
from phasewatch.store.records import MeasurementRecord, Place

NAMES_SHOWN = 5
MOST_NAMES_COMPARED = 20_000


class _Rows(NamedTuple):
    rows: dict[str, SampleRow]
    questions: dict[str, list[str]]
    notes: dict[str, list[str]]


class Filing:
    """All but the replay of the actions is worked out when it is first asked for."""

    def __init__(
        self, standing: Iterable[ActionRecord], measurements: Mapping[str, MeasurementRecord]
    ) -> None:
        """standing holds the actions that were not undone, oldest first."""
        self._standing = {record.number: record for record in standing}
        self._measurements = dict(measurements)
        self._on_measurement: dict[str, list[ActionRecord]] = defaultdict(list)
        self._entered: list[tuple[Enter, float]] = []
        self._kept: dict[int, Keep] = {}
        self._upgrade: Upgrade | None = None
        self.sheets: dict[str, StoredSheet] = {}
        self.watched = WatchedFolders()
        self.configuration = Configure()
        self._traced = cache(self._trace)
        for record in self._standing.values():
            self._apply(record)

    @cached_property
    def awaits_upgrade(self) -> bool:
        return self._upgrade is None and any(record.format == 1 for record in self._measurements.values())

    @cached_property
    def scans(self) -> list[Versions[Any]]:
        """Each field and image, in order of arrival."""
        if self.awaits_upgrade:
            rules = ReleasedRules(released_rows(self.sheets.values()), self.configuration.name_patterns)
            return rules.scans(self._measurements, self._on_measurement)
        return file_scans(self._placement, self._on_measurement, self.configuration.prefer_version)

    @cached_property
    def stays(self) -> Stays:
        stays = Stays(self._measurements)
        stays.add([*self._measurements.values(), *self._standing.values()])
        return stays

    @property
    def rows(self) -> dict[str, SampleRow]:
        """By today's name: the sheets' rows, with the values typed over them."""
        return self._rows.rows

    def questions(self, sample: str) -> list[str]:
        """List what must be settled about a sample's values. Its scans have their own questions."""
        return self._rows.questions.get(sample, [])

    def notes(self, sample: str) -> list[str]:
        return self._rows.notes.get(sample, [])

    def current_name(self, name: str, action_number: int) -> str:
        """Give today's name of the sample that an action called by this name."""
        if self.awaits_upgrade or action_number not in self._standing:
            return self.resolve(name)
        return self._traced(name, self._standing[action_number].time)[0]

    def resolve(self, typed: str) -> str:
        """Give the name of the sample that a user means, or the text as it is if there is none."""
        if self.awaits_upgrade:
            names = {*(scan.sample for scan in self.scans), *self.rows}
            equal = [name for name in names if sample_key(name) == sample_key(typed)]
            return equal[0] if len(equal) == 1 else typed
        return self._names.get(self._placement.named(typed), typed)

    def sample_at(self, place: Place) -> str:
        """Name the sample that a file in this place would belong to."""
        claim = self._placement.claim(self.watched.today(place))
        return self._placement.names.get(self._placement.merged(claim.identity), claim.name)

    def partners(self, sheet_file: str) -> Partners:
        """List a stored sheet's rows that have no scans, and the samples below it that have no row."""
        sheet = self.sheets.get(sheet_file, StoredSheet(sheet_file))
        return Partners(self._unmatched_rows.get(sheet.file, []), self._without_row(sheet))

    @cached_property
    def problems(self) -> list[str]:
        """What is wrong with the sheets as a whole, and their rows that no scan has matched."""
        sheets = (sheet for sheet in self.sheets.values() if not sheet.gone and not self.awaits_upgrade)
        return [f"{sheet.file}: {problem}" for sheet in sheets for problem in self._problems(sheet)]

    def _problems(self, sheet: StoredSheet) -> Iterator[str]:
        yield from sheet.problems
        if rows := self._unmatched_rows.get(sheet.file):
            more = f" and {len(rows) - NAMES_SHOWN} more" if len(rows) > NAMES_SHOWN else ""
            yield f"No scan matches the rows {', '.join(rows[:NAMES_SHOWN])}{more}."
        numbers = [name for name in sheet.cells if name[:1].isdecimal()]
        samples = (
            [name for name in self._without_row(sheet) if name.rpartition("/")[2][:1].isdecimal()]
            if numbers
            else []
        )
        for row, sample in islice(product(numbers, samples), MOST_NAMES_COMPARED):
            if changed_by_spreadsheet(row, sample):
                yield changed_name_message(row, sample)

    @cached_property
    def _unmatched_rows(self) -> dict[str, list[str]]:
        rows: dict[str, list[str]] = defaultdict(list)
        for identity, found in self._sheet_rows.items():
            if self._names.get(identity) not in self._samples:
                for sheet, row in found:
                    rows[sheet.file] += [row.sample] if row.sample != row.grade else []
        return rows

    def _without_row(self, sheet: StoredSheet) -> list[str]:
        below = f"{self._sheets.folder_of(sheet)}/"
        return sorted(name for name, file in self._rowless.items() if file.startswith(below))

    @cached_property
    def _rowless(self) -> dict[str, str]:
        """The samples that have no row, each with the path of one of its scans."""
        with_row = {UNASSIGNED, *map(self._names.get, self._sheet_rows)}
        scans = (scan for scan in self.scans if scan.sample not in with_row)
        return {scan.sample: "/".join(msgspec.structs.astuple(scan.places[0])) for scan in scans}

    def _apply(self, record: ActionRecord) -> None:
        match action := record.action:
            case Enter():
                self._entered.append((action, record.time))
            case Configure():
                self.configuration = action
            case Watch():
                self.watched.apply(action)
            case Sheet():
                self.sheets.setdefault(action.file, StoredSheet(action.file)).apply(action, record.time)
            case Upgrade():
                self._upgrade = action
            case Keep():
                self._kept[record.number] = action
                for ids in action.scans:
                    self._on_measurement[ids[0]].append(record)
            case Answers():
                for name in {answer.question.measurement for answer in action.answers}:
                    self._on_measurement[name].append(record)
            case _ if measurement := getattr(action, "measurement", None):
                self._on_measurement[measurement].append(record)

    @cached_property
    def _sheets(self) -> Sheets:
        return Sheets(self.sheets.values(), self.watched)

    @cached_property
    def _placement(self) -> Placement:
        records = self._measurements
        if self._upgrade:
            records = records | {
                name: msgspec.structs.replace(records[name], **msgspec.structs.asdict(supplement))
                for name, supplement in self._upgrade.supplements.items()
                if name in records
            }
        groups = group_versions(records, [ids for keep in self._kept.values() for ids in keep.scans])
        kept_in = {
            ids[0]: keep.sample for keep in self._kept.values() if keep.regrouped for ids in keep.scans
        }
        patterns = self.configuration.name_patterns
        return Placement(groups, self.stays, self.watched, self._sheets, patterns, kept_in)

    @property
    def _names(self) -> dict[Identity, str]:
        _ = self.scans  # assignments add names
        return self._placement.names

    @cached_property
    def _sheet_rows(self) -> dict[Identity, list[SheetRow]]:
        rows: dict[Identity, list[SheetRow]] = defaultdict(list)
        for identity, found in self._sheets.rows.items():
            for each in found:
                kept_apart = Identity(EVERYWHERE, each.row.sample)  # by the upgrade, as "a" from "A"
                is_kept = kept_apart in self._placement.homes
                rows[kept_apart if is_kept else self._placement.merged(identity)].append(each)
        return rows

    def _trace(self, name: str, time: float) -> tuple[str, float]:
        if self.awaits_upgrade:
            return name, 0.0
        names = self._names
        identity, joined_at = self._placement.trace(name, time)
        return names.get(identity, name), joined_at

    @cached_property
    def _rows(self) -> _Rows:
        found = _Rows({}, defaultdict(list), defaultdict(list))
        added_at: dict[str, float] = {}
        if self.awaits_upgrade:
            found.rows.update(released_rows(self.sheets.values()))
        else:
            for identity, rows in self._sheet_rows.items():
                if identity != NO_SAMPLE and (name := self._names.get(identity)):
                    found.rows[name], note = self._sheets.choose(name, rows)
                    found.notes[name] += [note] if note else []
                    added_at[name] = min(sheet.added_at[row.sample] for sheet, row in rows)
            for number, keep in self._kept.items():
                words = f"Action {number}: {filing_words(keep, keep.sample)}. Undo it if that is right."
                found.notes[self.current_name(keep.sample, number)].append(words)
            for name, question in self._merged_rows(found.rows):
                found.questions[name].append(question)
        typed = defaultdict(list)
        for entry, time in self._entered:
            name, joined_at = self._traced(entry.sample, time)
            typed[name].append(Typed(entry, time, joined_at))
        for name, entries in typed.items():
            row = found.rows.get(name, SampleRow(sample=name))
            found.questions[name] += merge_questions(row, added_at.get(name, 0.0), entries)
            found.rows[name] = typed_over(row, entries)
        return found

    def _merged_rows(self, rows: dict[str, SampleRow]) -> Iterator[tuple[str, str]]:
        """Ask where a folder with a row was moved into a sample that had scans and a different row."""
        samples = self._samples
        for move in self._placement.moves:
            old, new = (self.sample_at(Place(each.folder, f"{each.path}/")) for each in (move.old, move.new))
            if old in samples or not {old, new} <= rows.keys() or same_values(rows[old], rows[new]):
                continue
            scans = (scan for scan in self._placement.scans if self._names[self._placement.home(scan)] == new)
            if any(len(scan.stays) == 1 and scan.stays[0].since < move.began for scan in scans):
                yield (
                    new,
                    (
                        f"The folder of {old} was merged into {new}, and their rows in the sheet differ. "
                        f"Delete the row {old} if that is right, or move its scans back."
                    ),
                )

    @cached_property
    def _samples(self) -> set[str]:
        return {scan.sample for scan in self.scans}
