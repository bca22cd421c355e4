"""Removing a sample's scans from the store, to free their space."""

from dataclasses import dataclass
from pathlib import Path

from phasewatch.errors import Refusal
from phasewatch.operations.sample_models import SampleModels
from phasewatch.samples.field import Field
from phasewatch.samples.image import Image
from phasewatch.samples.stays import export_of
from phasewatch.store.feature_cache import forget_features
from phasewatch.store.filing_actions import Remove
from phasewatch.store.snapshots import list_snapshots
from phasewatch.store.space import folder_bytes
from phasewatch.store.writing.actions import record_action


@dataclass(frozen=True)
class Removal:
    sample: str
    scans: list[Field | Image]
    kept: list[tuple[Field | Image, str]]
    """Each with the reason."""
    reports: list[int]
    """The numbers of its reports, which stay."""
    folders: list[Path]
    """Those of the measurements first."""

    @property
    def size_bytes(self) -> int:
        return sum(map(folder_bytes, self.folders))


def plan_removal(sample_models: SampleModels, name: str) -> Removal:
    """Work out what removing a sample would delete and keep."""
    store, contents = sample_models.store, sample_models.reader.read()
    sample = contents.sample(name)
    reasons = [(scan, _why_kept(scan)) for scan in sample.scans]
    scans = [scan for scan, reason in reasons if reason is None]
    ids = {record.id for scan in scans for record in scan.versions.records}
    labellings = [each for each in store.names("labellings") if each.partition("-")[0] in ids]
    folders = [store.folder / "measurements" / each for each in sorted(ids)]
    folders += [store.folder / "labellings" / each for each in sorted(labellings)]
    name_at = contents.journal.filing.name_at
    reports = [
        snapshot.number
        for snapshot in list_snapshots(store)
        if sample.name in (name_at(each, snapshot.time) for each in snapshot.samples)
    ]
    return Removal(sample.name, scans, [(scan, why) for scan, why in reasons if why], reports, folders)


def remove(sample_models: SampleModels, planned: Removal) -> int:
    """Delete what was planned, unless the sample has changed since. Returns the number of the action."""
    store = sample_models.store
    with store.stage() as bin_folder, store.lock():
        sample_models.hold()  # so that the fields that stay keep their model
        if plan_removal(sample_models, planned.sample).folders != planned.folders:
            raise Refusal(f"{planned.sample} has changed in the meantime, so nothing was removed. Try again.")
        journal = sample_models.reader.journal()
        records = [record for scan in planned.scans for record in scan.versions.records]
        _ = journal.held, journal.grades  # these ask for every former name
        action = Remove(
            planned.sample,
            tuple(record.id for record in records),
            tuple(map(export_of, records)),
            journal.filing.former_names(planned.sample),
        )
        number = record_action(store, action)
        for at, folder in enumerate(planned.folders):
            folder.rename(bin_folder / str(at))
        store.index.delete("records", (f"{folder.parent.name}/{folder.name}" for folder in planned.folders))
        for record in records:
            forget_features(store, record.id)
    return number


def _why_kept(scan: Field | Image) -> str | None:
    if isinstance(scan, Field) and scan.answers:
        return "it holds answers or checks"
    return f"it was also found in {', '.join(scan.other_samples)}" if scan.other_samples else None
