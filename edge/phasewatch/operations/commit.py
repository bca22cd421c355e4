"""Committing a result, linked to the earlier versions of its field or picture."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from phasewatch.analysis import EbsdAnalysis
from phasewatch.errors import Damage
from phasewatch.io.ebsd.ebsd_map import ABSENT, EbsdMap
from phasewatch.io.sem.sem_image import SemImage
from phasewatch.samples.contents import ContentsReader
from phasewatch.store.filing_actions import Found
from phasewatch.store.fingerprint import Fingerprint
from phasewatch.store.identity import matches
from phasewatch.store.images import load_image
from phasewatch.store.maps import load_fingerprint, load_measurement
from phasewatch.store.records import (
    ImageRecord,
    MapRecord,
    MeasurementRecord,
    Place,
    Source,
    digest,
)
from phasewatch.store.writing.actions import record_action
from phasewatch.store.writing.images import image_record, save_image
from phasewatch.store.writing.maps import map_record, save_map
from phasewatch.store.writing.store import WritableStore


@dataclass(frozen=True)
class MapResult:
    source: Source
    analysis: EbsdAnalysis
    fingerprint: Fingerprint


@dataclass(frozen=True)
class ImageResult:
    source: Source
    micrograph: SemImage
    seconds: float


@dataclass(frozen=True)
class Committed:
    measurement: str
    partial: bool
    note: str
    """For the log."""


class Committer:
    def __init__(self, store: WritableStore, reader: ContentsReader) -> None:
        self._store, self._reader = store, reader
        self._stored = reader.catalog.measurements
        self._fingerprints: dict[str, Fingerprint] = {}

    def commit(self, result: MapResult | ImageResult) -> Committed:
        """Committing the same export again changes nothing, so a crash at any point does no harm."""
        self._reader.journal()
        record = self._commit_map(result) if isinstance(result, MapResult) else self._commit_image(result)
        self._reader.journal()
        stored = self._stored.get(record.id, record)
        self._note_place(stored, result.source.place)
        partial = isinstance(record, MapRecord) and record.partial
        what = ("partial scan" if partial else "field") if isinstance(record, MapRecord) else "picture"
        versions = [self._stored[each].source.place.path for each in stored.same_as if each in self._stored]
        if stored.time != record.time:
            news = "which is already stored"
        else:
            news = (f"a version of {versions[0]}, " if versions else "") + f"in {record.seconds:.2f} s"
        return Committed(record.id, partial, f"{result.source.place.path}: {what} {record.id[:8]}, {news}")

    def fingerprints(self, field_key: str | None = None) -> dict[str, Fingerprint]:
        """Of the stored maps with this key, or of all. They stay in memory."""
        wanted = [
            record.id
            for record in self._stored.values()
            if isinstance(record, MapRecord) and field_key in (None, record.field_key)
        ]
        for name in set(wanted) - self._fingerprints.keys():
            with suppress(Damage):  # one damaged record must not stop every later scan
                self._fingerprints[name] = load_fingerprint(self._store, name)
        return {name: self._fingerprints[name] for name in wanted if name in self._fingerprints}

    def _commit_map(self, result: MapResult) -> MapRecord:
        measurement, labelling = result.analysis.measurement, result.analysis.labelling
        new = result.fingerprint
        record = map_record(measurement, labelling, new, result.source, result.analysis.seconds)
        if record.id in self._stored:
            return record
        revised = set()
        last = self._last_at(result.source.place)
        if isinstance(last, MapRecord) and (last.partial or last.stated_points is None):
            with suppress(Damage):
                if _map_goes_on(load_measurement(self._store, last.id).scan, measurement.scan):
                    revised.add(last.id)

        def other_versions() -> set[str]:
            self._reader.catalog.refresh()
            candidates = self.fingerprints(new.key)
            names = list(candidates)
            return revised | {names[at] for at in matches(new, list(candidates.values()))}

        save_map(self._store, record, measurement, labelling, new, other_versions)
        return record

    def _commit_image(self, result: ImageResult) -> ImageRecord:
        cnn = self._store.models.promoted_id("ms_sigma")
        record = image_record(result.micrograph, result.source, cnn, result.seconds)
        revised = set()
        last = self._last_at(result.source.place)
        if isinstance(last, ImageRecord):
            if (last.source.hashes, last.pixels_digest) == (record.source.hashes, record.pixels_digest):
                return msgspec.structs.replace(record, id=last.id)
            if record.id in self._stored and last.source.sha256 == record.source.sha256:
                # The sidecar was changed back, and the latest version is the one in use.
                record = msgspec.structs.replace(record, id=digest(record.id, last.id))
            with suppress(Damage):
                if _image_goes_on(load_image(self._store, last.id), result.micrograph):
                    revised.add(last.id)

        def other_versions() -> set[str]:
            self._reader.catalog.refresh()
            return revised | {
                old.id
                for old in self._stored.values()
                if isinstance(old, ImageRecord)
                and (old.pixels_digest == record.pixels_digest or old.source.sha256 == record.source.sha256)
            }

        if record.id not in self._stored:
            save_image(self._store, record, result.micrograph, other_versions)
        return record

    def _note_place(self, stored: MeasurementRecord, place: Place) -> None:
        journal = self._reader.journal()
        known = {stored.source.place, *journal.filing.places.get(stored.id, ())}
        if place not in known or place in journal.filing.left.get(stored.id, ()):
            nearby = sorted(each for each in known - {place} if each.folder == place.folder)
            left = tuple(each for each in nearby if not os.path.lexists(Path(each.folder, each.path)))
            record_action(self._store, Found(stored.id, place, left if Path(place.folder).exists() else ()))

    def _last_at(self, place: Place) -> MeasurementRecord | None:
        found = self._reader.journal().filing.places
        here = [
            record
            for record in self._stored.values()
            if record.source.place == place or place in found.get(record.id, ())
        ]
        return max(here, key=lambda record: record.time, default=None)


def _map_goes_on(start: EbsdMap, scan: EbsdMap) -> bool:
    """Whether a file has grown. A few rows are too few for a fingerprint, but here they must be identical."""
    rows, columns = start.phase.shape
    if scan.phase.shape[0] < rows or scan.phase.shape[1] < columns:
        return False
    same = (start.euler_rad == scan.euler_rad[:rows, :columns]).all(axis=2)
    if start.quality is not None and scan.quality is not None:
        same &= start.quality == scan.quality[:rows, :columns]
    measured = same[start.phase != ABSENT]
    return bool(measured[: max(1, len(measured) - 1)].all())  # the last point may have been cut


def _image_goes_on(start: SemImage, picture: SemImage) -> bool:
    """Whether a pre-allocated copy has been filled in further."""
    rows = int(np.flatnonzero(start.pixels.any(axis=1)).max(initial=0))
    return rows > 0 and np.array_equal(start.pixels[:rows], picture.pixels[:rows])
