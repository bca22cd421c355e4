"""Each placed scan with its users' decisions applied, and the questions that are left."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from phasewatch.samples.claims import NO_SAMPLE
from phasewatch.samples.naming import UNASSIGNED
from phasewatch.samples.placement import Placed, Placement
from phasewatch.samples.stays import export_of
from phasewatch.samples.versions import Versions, choice_of, exclusion
from phasewatch.store.actions import ActionRecord, Exclude
from phasewatch.store.filing_actions import Assign, Keep
from phasewatch.store.records import MapRecord, MeasurementRecord, box_area

COPY_SHARE = 0.5
"""Two exports of one acquisition that share more of their areas are copies, wherever they lie."""


def file_scans(
    placement: Placement, actions: Mapping[str, list[ActionRecord]], prefer_version: str | None
) -> list[Versions[Any]]:
    """Give each field and image in order of arrival. actions holds those that stand, by a record's id."""
    scans = [_versions(scan, placement, actions, prefer_version) for scan in placement.scans]
    _ask_about_trimmed_copies(scans)
    _ask_about_file_names(scans, placement.scans)
    return scans


def _versions(
    scan: Placed, placement: Placement, actions: Mapping[str, list[ActionRecord]], prefer_version: str | None
) -> Versions[Any]:
    records: list[Any] = scan.records
    by_number = {each.number: each for record in records for each in actions.get(record.id, ())}
    standing = [by_number[number] for number in sorted(by_number)]
    places, claim = [place for place, _ in scan.claims], scan.claims[0][1]
    sample = placement.names[placement.home(scan)]
    versions = Versions(records, places, {records[0].id: places[0]}, standing, sample, [], claim.why)
    if len(records) > 1 or not scan.stays[-1].present:
        _find_exports(versions, scan, placement)
    if isinstance(records[0], MapRecord) and (standing or len(records) > 1):
        versions.choice = choice_of(records, standing, prefer_version)
        versions.choice.replaced |= _written_over_unseen(scan, placement)
    for each in standing:
        if isinstance(each.action, Assign):
            identity = placement.trace(each.action.sample, each.time).identity
            versions.sample = placement.names.setdefault(identity, each.action.sample)
            versions.why = f"action {each.number} assigned it"
    if len(places) > 1 and not versions.standing(Assign) and (others := placement.others(scan)):
        versions.other_samples = sorted(placement.names[identity] for identity in others)
        versions.questions = (
            f"{places[0].path} was found in {sample} and in {', '.join(versions.other_samples)}. "
            f"It counts only in {sample}; assign it to settle which is right.",
        )
    return versions


def _written_over_unseen(scan: Placed, placement: Placement) -> set[str]:
    """Find the versions whose folder has moved, and whose file was first seen there with other points."""
    replaced = set()
    for old in (stay for stay in scan.stays if stay.lost_folder):
        place = placement.moves.next_place(old)
        new = next((each for each in scan.stays if each.place == place and each.since >= old.until), old)
        if (
            _points(new.record) != _points(old.record)
            and new.record.source.content != old.record.source.content
        ):
            replaced.add(_points(old.record))
    return replaced - {_points(stay.record) for stay in scan.stays if stay.present}


def _points(record: MeasurementRecord) -> str:
    return record.points_digest if isinstance(record, MapRecord) else record.pixels_digest


def _find_exports(versions: Versions[Any], scan: Placed, placement: Placement) -> None:
    """Note the place of each version, and which are gone."""
    present = {_points(stay.record) for stay in scan.stays if stay.present}
    versions.gone = frozenset(record.id for record in scan.records if _points(record) not in present)
    for record in scan.records:
        stays = [stay for stay in scan.stays if export_of(stay.record) == export_of(record)]
        last = placement.moves.follow(max(stays, key=lambda stay: stay.until))[0]
        own = {stay.place for stay in stays if stay.present}
        versions.shown_at[record.id] = next((place for place in versions.places if place in own), last)


def _is_open_to_doubt(versions: Versions[Any]) -> bool:
    decided = any(isinstance(each.action, Assign | Keep | Exclude) for each in versions.actions)
    return not decided and versions.sample != UNASSIGNED


def _ask_about_trimmed_copies(scans: list[Versions[Any]]) -> None:
    owners = {record.id: versions for versions in scans for record in versions.records}
    for versions in scans:
        for overlap in (each for record in versions.records for each in getattr(record, "overlaps", ())):
            other = owners.get(overlap.other, versions)
            is_copy = (
                overlap.same_acquisition and min(map(box_area, (overlap.mine, overlap.theirs))) > COPY_SHARE
            )
            if is_copy and other.sample != versions.sample and all(map(_is_open_to_doubt, (versions, other))):
                first, second = sorted(
                    f"{each.places[0].path} in {each.sample}" for each in (versions, other)
                )
                question = (
                    f"{first} and {second} hold mostly the same points, so one scan counts in two samples. "
                    "Assign or exclude one of them."
                )
                for each in (versions, other):
                    each.questions = tuple(dict.fromkeys((*each.questions, question)))


def _ask_about_file_names(scans: list[Versions[Any]], placed: list[Placed]) -> None:
    """Ask where a file's name pools a whole folder, such as quenched, with scans from other folders."""
    folders_of_sample, samples_in_folder = defaultdict(set), defaultdict(set)
    claims = [scan.claims[0][1] for scan in placed]
    for versions, claim in zip(scans, claims, strict=True):
        if claim.identity != NO_SAMPLE and exclusion(versions) is None:
            folders_of_sample[versions.sample].add(claim.taken_from)
            samples_in_folder[claim.taken_from].add(claim.identity)
    for versions, claim in zip(scans, claims, strict=True):
        folder, sample = claim.taken_from, versions.sample
        is_whole_folder = folder is not None and len(samples_in_folder[folder]) == 1
        if is_whole_folder and len(folders_of_sample[sample]) > 1 and _is_open_to_doubt(versions):
            versions.questions += (
                f"The files in {folder} are in {sample} only because their names start with {claim.name}. "
                f"Assign them to {sample} if that is right, or give {folder} a row in the sheet.",
            )
