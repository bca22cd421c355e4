"""The one-time upgrade of a store of version 1, which changes no sample and no fraction."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from phasewatch.constituents.tally import Tally
from phasewatch.errors import Damage
from phasewatch.operations.presence import look_for_exports
from phasewatch.samples.contents import ContentsReader
from phasewatch.samples.filing import Filing
from phasewatch.samples.naming import sample_key
from phasewatch.samples.overlaps import shares
from phasewatch.samples.stays import Stays, written_over
from phasewatch.samples.versions import Scan, Versions, best_version, exclusion
from phasewatch.store.actions import Accept, Action, ActionRecord
from phasewatch.store.catalog import Catalog
from phasewatch.store.filing_actions import Keep, Supplement, Upgrade
from phasewatch.store.labellings import MapLabels, labelling_name
from phasewatch.store.records import MapRecord, Overlap
from phasewatch.store.writing.actions import record_action
from phasewatch.store.writing.store import WritableStore

CHANGES_SHOWN = 3


class _Outcome(NamedTuple):
    """How one record is filed."""

    sample: str
    versions: frozenset[str]
    in_use: str
    overlapped: str | None


def upgrade(store: WritableStore, reader: ContentsReader) -> list[Keep]:
    """Bring the records of version 1 under today's rules, and give the actions that keep the old outcome."""
    if not reader.journal().filing.awaits_upgrade:
        return []
    stays = reader.journal().filing.stays
    change = Upgrade(dict(_supplements(store, reader.catalog, stays)))
    # Version 1 did not notice deleted exports. If the daemon found them only later, scans could move unasked.
    for folder in sorted({place.folder for place in stays.at_place}):
        if gone := look_for_exports(stays, Path(folder)):
            record_action(store, gone)
    with store.lock():
        journal = reader.journal()
        if not journal.filing.awaits_upgrade:
            return []
        standing = [record for record in journal.records if record.number not in journal.undone]
        recorded = {each.action.sample for each in standing if isinstance(each.action, Keep)}
        keeps = _keeps(journal.filing, standing, reader.catalog, change)
        # The last action switches the rules, so an upgrade that is cut short changes nothing.
        for keep in (each for each in keeps if each.sample not in recorded):
            record_action(store, keep)
        record_action(store, change)
    return keeps


def _supplements(store: WritableStore, catalog: Catalog, stays: Stays) -> Iterator[tuple[str, Supplement]]:
    """Work out, in order of arrival, what a commit would have recorded today."""
    from phasewatch.store.maps import load_grain_map, load_points
    from phasewatch.store.relatives.landmarks import find_landmarks
    from phasewatch.store.relatives.search import Link, Relatives
    from phasewatch.store.relatives.stored import remember_landmarks
    from phasewatch.store.writing.maps import count_phases

    relatives, stored = Relatives(partial(load_points, store)), catalog.measurements
    maps = [record for record in stored.values() if isinstance(record, MapRecord) and record.format == 1]
    for record in sorted(maps, key=lambda each: each.time):
        with suppress(Damage):
            scan, grain_map = load_points(store, record.id), load_grain_map(store, record.id)
            landmarks, equal = find_landmarks(scan, grain_map), relatives.equal_to(record)
            links: list[Link] = [equal] if equal else relatives.find(scan, grain_map, landmarks.sought)
            remember_landmarks(store, [(record, landmarks.kept)])
            relatives.add([(record, landmarks.kept)])
            before = [stay.record for stay in stays.at_place[record.source.place] if stay.since < record.time]
            unfinished = {
                each.id for each in before if isinstance(each, MapRecord) and each.may_be_unfinished
            }
            labels = catalog.labellings.get(labelling_name(record.id, record.model))
            austenite_points, phases_found = count_phases(scan, record.settings)
            yield (
                record.id,
                Supplement(
                    same_as=tuple(
                        sorted(
                            {link for link in links if isinstance(link, str)} | unfinished & {*record.same_as}
                        )
                    ),
                    overlaps=tuple(link for link in links if isinstance(link, Overlap)),
                    replaces=() if equal else written_over(record, before),
                    indexed_austenite_points=austenite_points,
                    phases_found=phases_found,
                    first_percent=Tally(labels.points).percent if isinstance(labels, MapLabels) else {},
                ),
            )


def _keeps(released: Filing, standing: list[ActionRecord], catalog: Catalog, change: Upgrade) -> list[Keep]:
    """Keep each sample that would change. Keeping one may change another, so this is repeated."""
    old = _outcomes(released.scans)
    scans_of = defaultdict(list)
    for versions in released.scans:
        in_use = _in_use(versions).id
        scans_of[versions.sample].append(
            (in_use, *(each.id for each in versions.records if each.id != in_use))
        )
    standing = [record for record in standing if not isinstance(record.action, Keep)]
    keeps: dict[str, Keep] = {}
    while True:
        actions: list[Action] = [*keeps.values(), change]
        trial = [ActionRecord(-n, time.time(), "", action) for n, action in enumerate(actions, 1)]
        new = _outcomes(Filing([*standing, *trial], catalog.measurements).scans)
        changed = defaultdict(list)
        for name in (name for name in old if old[name] != new[name]):
            changed[old[name].sample].append(name)
        before = dict(keeps)
        for sample, names in changed.items():
            regrouped = any(old[name][:2] != new[name][:2] for name in names)
            words = [
                _in_words(catalog.measurements[name].source.place.path, old[name], new[name])
                for name in names
            ]
            if sample not in keeps or (regrouped and not keeps[sample].regrouped):
                keeps[sample] = Keep(sample, tuple(scans_of[sample]), regrouped, _listed(words))
        regrouped_keys = {sample_key(name): name for name, keep in keeps.items() if keep.regrouped}
        for sample in (name for name in scans_of if sample_key(name) in regrouped_keys):
            if sample not in keeps or not keeps[sample].regrouped:
                words = [f"it would be one sample with {regrouped_keys[sample_key(sample)]}"]
                keeps[sample] = Keep(sample, tuple(scans_of[sample]), True, _listed(words))
        if keeps == before:
            return list(keeps.values())


def _in_use(versions: Versions[Any]) -> Any:
    return (
        best_version(versions, versions.records)
        if isinstance(versions.records[0], MapRecord)
        else versions.records[0]
    )


def _outcomes(scans: list[Versions[Any]]) -> dict[str, _Outcome]:
    used = [Scan(versions, _in_use(versions), None) for versions in scans]
    fields = defaultdict(list)
    for scan in used:
        whole = isinstance(scan.record, MapRecord) and (
            not scan.record.partial or scan.versions.standing(Accept)
        )
        if whole and exclusion(scan.versions) is None:
            fields[scan.sample].append(scan)
    reasons = {name: share.reason for each in fields.values() for name, share in shares(each).items()}
    outcomes: dict[str, _Outcome] = {}
    for scan in used:
        ids = frozenset(record.id for record in scan.versions.records)
        in_use = scan.record.points_digest if isinstance(scan.record, MapRecord) else ""
        outcomes |= dict.fromkeys(ids, _Outcome(scan.sample, ids, in_use, reasons.get(scan.id)))
    return outcomes


def _in_words(file: str, old: _Outcome, new: _Outcome) -> str:
    if new.sample != old.sample:
        return f"{file} would be in {new.sample}"
    if new.overlapped:
        return f"{file} would count less or not at all, since {new.overlapped}"
    if new.versions != old.versions:
        return (
            f"{file} would be {'parted from' if old.versions - new.versions else 'joined with'} other scans"
        )
    return f"another version of the field of {file} would count"


def _listed(changes: list[str]) -> str:
    changes = list(dict.fromkeys(changes))
    more = (
        f"; and {len(changes) - CHANGES_SHOWN} more scans would change"
        if len(changes) > CHANGES_SHOWN
        else ""
    )
    return "; ".join(changes[:CHANGES_SHOWN]) + more
