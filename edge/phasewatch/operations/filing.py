"""Moving scans between samples, choosing between versions, and typing values for a sample."""

from collections.abc import Iterable

from phasewatch.errors import Refusal
from phasewatch.operations.sample_models import SampleModels
from phasewatch.samples.contents import Contents
from phasewatch.samples.field import Field
from phasewatch.samples.image import Image
from phasewatch.samples.versions import version_name
from phasewatch.sheet.row import SampleRow
from phasewatch.store.filing_actions import Assign, Enter, Prefer
from phasewatch.store.records import MapRecord, MeasurementRecord
from phasewatch.store.writing.store import WritableStore
from phasewatch.text import typed_text


def assign(store: WritableStore, scan: Field | Image, sample: str) -> int:
    """Move a scan to a sample, whose model then labels it."""
    sample_models = SampleModels(store)
    sample = sample_models.reader.read().journal.filing.resolve(typed_text(sample, "the sample's name"))
    return sample_models.regroup_and_label(Assign(scan.id, sample))


def prefer(store: WritableStore, scan: str) -> int:
    """Let a version of a field count. scan is the end of its file's path, or the start of its id."""
    sample_models = SampleModels(store)
    contents = sample_models.reader.read()
    record = _version_named(contents, scan)
    field = contents.by_id[record.id]
    if not isinstance(field, Field) or not isinstance(record, MapRecord):
        raise Refusal(f"{field.file} is an SEM image, and this needs an EBSD field.")
    if record.partial and not all(each.partial for each in field.versions.records):
        raise Refusal(f"{scan} is an unfinished copy of {field.file}, so it cannot count in its place.")
    return sample_models.regroup_and_label(Prefer(record.id))


def _version_named(contents: Contents, text: str) -> MeasurementRecord:
    """Find the version that a file now holds, or else the one with that id."""
    at_path = [
        stay
        for place, stays in contents.journal.filing.stays.at_place.items()
        if f"/{place.folder}/{place.path}".endswith(f"/{text}")
        for stay in stays
        if stay.until == stays[-1].until and isinstance(stay.record, MapRecord)
    ]
    at_path = [stay for stay in at_path if stay.present] or at_path
    found = {getattr(stay.record, "points_digest", ""): stay for stay in at_path}
    if len(found) > 1:
        choices = ", ".join(version_name(each.record, each.place) for each in found.values())
        raise Refusal(f"{text} fits {len(found)} scans. Give one's id: {choices}.")
    if found:
        return found.popitem()[1].record
    scan = contents.find(text)
    return next((each for each in scan.versions.records if each.id.startswith(text)), scan.record)


def enter(store: WritableStore, sample: str, pairs: Iterable[str]) -> int:
    """Type values such as "C=0.2" over a sample's row of the sheet. They outlast changes to the sheet."""
    from phasewatch.sheet.pairs import row_from_pairs

    sample_models = SampleModels(store)
    contents = sample_models.reader.read()
    sample = contents.journal.filing.resolve(sample)
    if sample not in contents.rows:
        contents.sample(sample)
    pairs = tuple(typed_text(pair, "a value, such as C=0.2") for pair in list(pairs) or [""])
    row = row_from_pairs(pairs, contents.rows.get(sample) or SampleRow(sample=sample))
    if row.specimen.fault:
        raise Refusal(f"{row.specimen.fault} Put that right first.")
    return sample_models.regroup_and_label(Enter(sample, pairs))
