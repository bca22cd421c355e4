"""A sample in sentences."""

from phasewatch.rendering.wording import check_text, counted, estimate_text, ms_text
from phasewatch.samples.sample import Sample
from phasewatch.samples.summary import figure_rows
from phasewatch.sheet.read import row_pairs


def standing_text(sample: Sample) -> str:
    """A sample in one line."""
    figures = ", ".join(f"{row.name} {estimate_text(row.estimate)}" for row in figure_rows(sample))
    parts = [f"{counted(len(sample.counted), 'field')}; {figures}" if figures else "no totals"]
    parts += [sample.verdict.outcome] if sample.verdict else []
    if sample.row and (sample.row.specimen.composition or sample.ms.method != "none"):
        parts.append(ms_text(sample.ms))
    return f"{sample.name}: {'; '.join(parts)}"


def sample_notes(sample: Sample) -> list[str]:
    """All that qualifies the figures, in sentences."""
    checks = sample.verdict.checks if sample.verdict else ()
    notes = [f"{check.outcome.title()}: {check_text(check)}" for check in checks]
    notes += [*sample.warnings, *sample.ms.warnings, *sample.ms.assumptions]
    if sample.model and sample.step_um:
        notes.append(f"Labelled by {sample.model}, at a step of {sample.step_um:g} µm.")
    if sample.row and (pairs := row_pairs(sample.row)):
        notes.append(f"Sample sheet: {', '.join(pairs)}")
    return notes + [
        f"{heading}: {cell}" for heading, cell in (sample.row.notes if sample.row else {}).items()
    ]
