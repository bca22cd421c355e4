"""A sample in sentences."""

from phasewatch.rendering.grade_text import result_text
from phasewatch.rendering.wording import counted, estimate_text, ms_text
from phasewatch.samples.sample import Sample
from phasewatch.samples.summary import figure_rows
from phasewatch.sheet.read import row_pairs


def standing_text(sample: Sample) -> str:
    """State a sample's figures in one line."""
    figures = ", ".join(f"{row.name} {estimate_text(row.estimate)}" for row in figure_rows(sample))
    parts = [f"{counted(len(sample.counted), 'field')}; {figures}" if figures else "no totals"]
    parts += [sample.verdict.outcome] if sample.verdict else []
    if sample.row and (sample.row.specimen.composition or sample.ms.method != "none"):
        parts.append(ms_text(sample.ms))
    return f"{sample.name}: {'; '.join(parts)}"


def sample_notes(sample: Sample) -> list[str]:
    """List all that qualifies the figures, in sentences."""
    notes = [result_text(result) for result in (sample.verdict.results if sample.verdict else ())]
    notes += [
        *sample.warnings,
        *filter(None, [sample.error_basis]),
        *sample.ms.warnings,
        *sample.ms.assumptions,
    ]
    if sample.grade.is_named:
        notes.append(f"Grade: {sample.grade.name}")
    if sample.model and sample.step_um:
        notes.append(f"Labelled by {sample.model}, at a step of {sample.step_um:g} µm.")
    if sample.row and (pairs := row_pairs(sample.row)):
        notes.append(f"Sample sheet: {', '.join(pairs)}")
    return notes + [
        f"{heading}: {cell}" for heading, cell in (sample.row.notes if sample.row else {}).items()
    ]


def ms_facts(sample: Sample) -> list[tuple[str, str]]:
    return [("Martensite start", sample.ms.headline)]


def ms_notes(sample: Sample) -> list[str]:
    return []
