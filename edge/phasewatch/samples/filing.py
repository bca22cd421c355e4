"""What a store's records say about which sample each scan is in, and about each sample's row."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import msgspec

from phasewatch.samples.filing_words import filing_words
from phasewatch.samples.moves import WatchedFolders
from phasewatch.samples.naming import sample_key
from phasewatch.samples.placement import Placement
from phasewatch.samples.released import ReleasedRules, released_rows
from phasewatch.samples.rows import Rows, Typed
from phasewatch.samples.scan_filing import file_scans
from phasewatch.samples.sheets import Sheets, StoredSheet
from phasewatch.samples.stays import Stays
from phasewatch.samples.unmatched import Unmatched
from phasewatch.samples.versions import Versions, group_versions
from phasewatch.sheet.account import Partners
from phasewatch.sheet.row import SampleRow
from phasewatch.store.actions import ActionRecord
from phasewatch.store.filing_actions import Configure, Enter, Keep, Remove, Sheet, Upgrade, Watch
from phasewatch.store.naming_actions import Answers
from phasewatch.store.records import MeasurementRecord, Place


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
        self._traces: dict[tuple[str, float], tuple[str, float]] = {}
        self._removed_as: dict[tuple[str, float], tuple[str, float]] = {}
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
        record = self._standing.get(action_number)
        return self.name_at(name, record.time) if record else self.resolve(name)

    def name_at(self, name: str, time: float) -> str:
        """Give today's name of the sample that had this name at some time."""
        return self._traced(name, time)[0]

    def former_names(self, sample: str) -> tuple[tuple[str, float], ...]:
        """List the other names, each with its time, that have so far been traced to a sample."""
        _ = self.rows
        return tuple(then for then, (now, _) in self._traces.items() if now == sample != then[0])

    def resolve(self, typed: str) -> str:
        """Give the name of the sample that a user means, or the text as it is if there is none."""
        if self.awaits_upgrade:
            names = {*(scan.sample for scan in self.scans), *self.rows}
            equal = [name for name in names if sample_key(name) == sample_key(typed)]
            return equal[0] if len(equal) == 1 else typed
        return self._named.names.get(self._named.named(typed), typed)

    def sample_at(self, place: Place) -> str | None:
        """Name the sample that a file in this place would belong to, if there is that sample."""
        return self._placement.names.get(self._placement.at(place))

    def partners(self, sheet_file: str) -> Partners:
        """List a stored sheet's rows that have no scans, and the samples below it that have no row."""
        return self._unmatched.partners(self.sheets.get(sheet_file, StoredSheet(sheet_file)))

    @cached_property
    def problems(self) -> list[str]:
        """What is wrong with the sheets as a whole, and their rows that no scan has matched."""
        sheets = (sheet for sheet in self.sheets.values() if not sheet.gone and not self.awaits_upgrade)
        return [f"{sheet.file}: {problem}" for sheet in sheets for problem in self._unmatched.problems(sheet)]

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
            case Remove():
                self._removed_as |= dict.fromkeys(action.former_names, (action.sample, record.time))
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
        sheets = Sheets(self.sheets.values(), self.watched)
        return Placement(groups, self.stays, self.watched, sheets, patterns, kept_in)

    @property
    def _named(self) -> Placement:
        """The placement, with the names of the samples that only assignments have made."""
        _ = self.scans
        return self._placement

    @cached_property
    def _unmatched(self) -> Unmatched:
        return Unmatched(self._named, self.scans)

    def _traced(self, name: str, time: float) -> tuple[str, float]:
        """Give today's name, and Traced.joined_at."""
        if self.awaits_upgrade:
            return name, 0.0
        if (name, time) in self._removed_as:
            return self._traced(*self._removed_as[name, time])
        if (name, time) not in self._traces:
            identity, joined_at = self._named.trace(name, time)
            self._traces[name, time] = self._named.names.get(identity, name), joined_at
        return self._traces[name, time]

    @cached_property
    def _rows(self) -> Rows:
        rows = Rows(released_rows(self.sheets.values()) if self.awaits_upgrade else {})
        if not self.awaits_upgrade:
            rows.take_sheets(self._named)
            for number, keep in self._kept.items():
                words = f"Action {number}: {filing_words(keep, keep.sample)}. Undo it if that is right."
                rows.notes[self.current_name(keep.sample, number)].append(words)
        typed = defaultdict(list)
        for entry, time in self._entered:
            name, joined_at = self._traced(entry.sample, time)
            typed[name].append(Typed(entry, time, joined_at))
        for name, entries in typed.items():
            rows.take_typed(name, entries)
        return rows
