"""Moving scans between samples, and typing values for a sample."""

from collections.abc import Iterable

from phasewatch.errors import Refusal
from phasewatch.operations.sample_models import SampleModels
from phasewatch.samples.field import Field
from phasewatch.samples.image import Image
from phasewatch.sheet.row import SampleRow
from phasewatch.store.filing_actions import Assign, Enter
from phasewatch.store.writing.store import WritableStore
from phasewatch.text import typed_text


def assign(store: WritableStore, scan: Field | Image, sample: str) -> int:
    """Move a scan to a sample, whose model then labels it."""
    sample_models = SampleModels(store)
    sample = typed_text(sample, "the sample's name")
    return sample_models.regroup_and_label(
        Assign(scan.id, sample_models.reader.journal().filing.namer.sheet_name(sample) or sample),
    )


def enter(store: WritableStore, sample: str, pairs: Iterable[str]) -> int:
    """Type values such as "C=0.2" over a sample's row of the sheet. They outlast changes to the sheet."""
    from phasewatch.sheet.read import row_from_pairs

    sample_models = SampleModels(store)
    contents = sample_models.reader.read()
    if sample not in contents.rows:
        contents.sample(sample)
    pairs = tuple(typed_text(pair, "a value, such as C=0.2") for pair in list(pairs) or [""])
    row = row_from_pairs(pairs, contents.rows.get(sample) or SampleRow(sample=sample))
    if row.specimen.fault:
        raise Refusal(f"{row.specimen.fault} Put that right first.")
    return sample_models.regroup_and_label(Enter(sample, pairs))
