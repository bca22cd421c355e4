"""Gathering the measurements of one field or picture, and placing them in a sample."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from phasewatch.samples.filing import Filing
from phasewatch.samples.naming import UNASSIGNED
from phasewatch.store.actions import ActionRecord, Correct, Exclude
from phasewatch.store.filing_actions import Assign
from phasewatch.store.records import MapRecord, MeasurementRecord, Place

Record = TypeVar("Record", bound=MeasurementRecord, covariant=True)
Kind = TypeVar("Kind")


@dataclass(slots=True)
class Versions(Generic[Record]):
    records: list[Record]
    """Oldest first."""
    places: list[Place]
    """Everywhere that any of them was found, the place that decides the sample first."""
    shown_at: dict[str, Place]
    """For each record, a place of its own, in this sample if it has one there."""
    actions: list[ActionRecord]
    """Those that stand, oldest first. An action on one version holds for all."""
    sample: str
    other_samples: list[str]

    def standing(self, kind: type[Kind]) -> list[Kind]:
        return [record.action for record in self.actions if isinstance(record.action, kind)]


@dataclass(frozen=True, slots=True)
class Scan(Generic[Record]):
    """What a field and an image have in common."""

    versions: Versions[Record]
    record: Record
    """The version in use."""
    not_counted: str | None
    """Why it is left out of the totals."""

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def sample(self) -> str:
        return self.versions.sample

    @property
    def other_samples(self) -> list[str]:
        return self.versions.other_samples

    @property
    def time(self) -> float:
        """When its first version arrived."""
        return self.versions.records[0].time

    @property
    def file(self) -> str:
        return self.versions.shown_at[self.id].path

    @property
    def copies(self) -> list[str]:
        return sorted(
            place.path for place in self.versions.places if place != self.versions.shown_at[self.id]
        )

    @property
    def counted(self) -> bool:
        return self.not_counted is None

    @property
    def excluded(self) -> str | None:
        return exclusion(self.versions)

    @property
    def flags(self) -> list[str]:
        if not self.other_samples:
            return []
        return [
            f"{self.file} was found in {self.sample} and in {', '.join(self.other_samples)}. "
            f"It counts only in {self.sample}; assign it to settle which is right."
        ]


def exclusion(versions: Versions[MeasurementRecord]) -> str | None:
    exclusions = versions.standing(Exclude)
    return exclusions[-1].reason if exclusions else None


def gather(measurements: Mapping[str, MeasurementRecord], filing: Filing) -> list[Versions]:
    """In order of arrival."""
    leaders = _leaders(measurements)
    groups = defaultdict(list)
    for record in sorted(measurements.values(), key=lambda record: (record.time, record.id)):
        groups[leaders.get(record.id, record.id)].append(record)
    return [_place(records, filing) for records in groups.values()]


def _leaders(measurements: Mapping[str, MeasurementRecord]) -> dict[str, str]:
    """For each linked measurement, one id that stands for all that are linked with it."""
    parent: dict[str, str] = {}

    def leader(name: str) -> str:
        while name in parent:
            name = parent[name]
        return name

    def is_partial(name: str) -> bool:
        record = measurements[name]
        return isinstance(record, MapRecord) and record.partial

    links = [(each.id, old) for each in measurements.values() for old in each.same_as if old in measurements]
    for through_partial, *pair in sorted((is_partial(a) or is_partial(b), a, b) for a, b in links):
        # A whole scan leads its group. A few rows may fit two different fields, and must not join them.
        first, second = sorted(map(leader, pair), key=is_partial)
        if first != second and (not through_partial or is_partial(second)):
            parent[second] = first
    return {name: leader(name) for name in parent}


def _place(records: list[MeasurementRecord], filing: Filing) -> Versions:
    claim = filing.namer.claim
    left = [place for record in records for place in filing.left.get(record.id, ())]

    def precedence(place: Place) -> tuple[Any, ...]:
        """A copy in backup/coil-17 does not take a field from coil-17, but a move to coil-18 does."""
        rule, sample = claim(place)
        return rule, place.path.count("/"), place in left, sample, len(place.path), place

    found: set[Place] = set()
    shown_at: dict[str, Place] = {}
    actions: list[ActionRecord] = []
    for record in records:
        own = (record.source.place, *filing.places.get(record.id, ()))
        found.update(own)
        shown_at[record.id] = min(own, key=precedence)
        actions += filing.on_measurement.get(record.id, ())
    actions.sort(key=lambda record: record.number)
    places = sorted(found, key=precedence)
    sample = claim(places[0]).sample
    others = sorted({claim(place).sample for place in places[1:]} - {sample, UNASSIGNED})
    for each in actions:
        if isinstance(each.action, Assign):
            sample, others = each.action.sample, []
    return Versions(records, places, shown_at, actions, sample, others)


def best_version(versions: Versions[MapRecord], among: Sequence[MapRecord]) -> MapRecord:
    """Complete before partial, then one that a user has corrected, then by rank. Arrival plays no part."""
    if len(among) == 1:
        return among[0]
    corrected_ids = {correction.measurement for correction in versions.standing(Correct)}
    corrected = {record.export for record in versions.records if record.id in corrected_ids}
    in_place = {record.source.place: record.export for record in versions.records}.values()

    def merit(record: MapRecord) -> tuple[Any, ...]:
        # Equal ranks mean equal points. The rest picks the file whose hash is shown: the last saved.
        return (
            not record.partial,
            record.export in corrected,
            record.rank,
            record.export in in_place,
            record.export,
        )

    return max(among, key=merit)
