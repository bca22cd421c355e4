"""How version 1 of the store filed its scans. The upgrade records this outcome where today's would differ.

Until a store is upgraded, it is also what commands that only read show.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from phasewatch.samples.naming import UNASSIGNED, WORD_END, sample_key
from phasewatch.samples.sheets import StoredSheet
from phasewatch.samples.versions import Choice, Versions, corrected_exports, group_versions
from phasewatch.sheet.row import SampleRow, rows_by_sample
from phasewatch.store.actions import ActionRecord
from phasewatch.store.filing_actions import Assign, Found
from phasewatch.store.records import MapRecord, MeasurementRecord, Place

WHY = "the rules of an earlier phasewatch put it here, and the store is not yet upgraded"


def released_rows(sheets: Iterable[StoredSheet]) -> dict[str, SampleRow]:
    """Give the rows of the sheets that were found, overruled by those given."""
    rows: dict[bool, list[SampleRow]] = defaultdict(list)
    for sheet in sorted(sheets, key=lambda sheet: sheet.file):
        rows[sheet.given] += sheet.rows.values()
    return rows_by_sample(rows[False]) | rows_by_sample(rows[True])


class ReleasedRules:
    def __init__(self, sheet_names: Iterable[str], patterns: Iterable[str]) -> None:
        self._patterns, self._exact = [re.compile(pattern) for pattern in patterns], set(sheet_names)
        self._by_key: dict[str, str | None] = {}
        for name in self._exact:
            self._by_key[sample_key(name)] = None if sample_key(name) in self._by_key else name

    def scans(
        self, measurements: Mapping[str, MeasurementRecord], actions: Mapping[str, list[ActionRecord]]
    ) -> list[Versions[Any]]:
        """actions holds those that stand, by the id of the record that they are about."""
        return [self._place(records, actions) for records in group_versions(measurements)]

    def _place(self, records: list[Any], actions: Mapping[str, list[ActionRecord]]) -> Versions[Any]:
        standing = sorted((a for r in records for a in actions.get(r.id, ())), key=lambda each: each.number)
        found = [each.action for each in standing if isinstance(each.action, Found)]
        left = [
            place for places in {each.measurement: each.left for each in found}.values() for place in places
        ]
        own = {r.id: [r.source.place, *(f.place for f in found if f.measurement == r.id)] for r in records}
        claims = {place: self._claim(place) for places in own.values() for place in places}

        def precedence(place: Place) -> tuple[Any, ...]:
            rule, sample = claims[place]
            return rule, place.path.count("/"), place in left, sample, len(place.path), place

        places = sorted(claims, key=precedence)
        shown_at = {name: min(found_at, key=precedence) for name, found_at in own.items()}
        versions = Versions(records, places, shown_at, standing, claims[places[0]][1], [], WHY)
        if assigned := versions.standing(Assign):
            versions.sample = assigned[-1].sample
        elif others := sorted({sample for _, sample in claims.values()} - {versions.sample, UNASSIGNED}):
            versions.other_samples = others
            versions.notes = (
                f"{places[0].path} was found in {versions.sample} and in {', '.join(others)}. "
                f"It counts only in {versions.sample}; assign it to settle which is right.",
            )
        if isinstance(records[0], MapRecord) and len(records) > 1:
            versions.choice = Choice(preferred=_best(versions).points_digest)
        return versions

    def _claim(self, place: Place) -> tuple[int, str]:
        *folders, file_name = place.path.split("/")
        for pattern in self._patterns:
            match = pattern.search(place.path if "/" in pattern.pattern else file_name)
            if match and match["sample"]:
                return 1, self._sheet_name(match["sample"]) or match["sample"]
        stem = file_name.rpartition(".")[0] or file_name
        candidates = (
            *("/".join(folders[:end]) for end in range(len(folders), 1, -1)),
            *folders[::-1],
            *[stem[: end.start()] for end in WORD_END.finditer(stem)][::-1],
            *([] if folders else [place.folder.rpartition("/")[2]]),
        )
        if name := next(filter(None, map(self._sheet_name, candidates)), None):
            return 2, name
        name = "/".join(folders) or UNASSIGNED
        return 4 if name == UNASSIGNED else 3, name

    def _sheet_name(self, text: str) -> str | None:
        return text if text in self._exact else self._by_key.get(sample_key(text))


def _best(versions: Versions[MapRecord]) -> MapRecord:
    corrected = corrected_exports(versions)
    return max(versions.records, key=lambda each: (not each.partial, each.export in corrected, each.rank))
