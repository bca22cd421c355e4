"""What `import phasewatch` offers."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path

import msgspec

from phasewatch.analysis import EbsdAnalysis, SemAnalysis, analyze_file
from phasewatch.constituents.labeler import Labeler, starter_labeler
from phasewatch.constituents.names import CONSTITUENTS
from phasewatch.errors import Refusal
from phasewatch.grains.feature_names import FEATURE_NAMES
from phasewatch.models.bundle import load_bundle
from phasewatch.settings import Role, Settings

__all__ = ["CONSTITUENTS", "FEATURE_NAMES", "EbsdAnalysis", "Refusal", "SemAnalysis", "analyze", "load_model"]


def load_model(folder: str | PathLike[str]) -> Labeler:
    """Open a labeler's bundle, once, for any number of calls to analyze."""
    return Labeler(load_bundle(Path(folder)))


def analyze(
    path: str | PathLike[str],
    *,
    model: Labeler | None = None,
    grain_angle_deg: float = 5.0,
    phases: Mapping[str, Role] | None = None,
    um_per_px: float | None = None,
) -> EbsdAnalysis | SemAnalysis:
    """Analyse one EBSD export or SEM image, as `phasewatch analyze` does. Raises Refusal for bad input."""
    try:
        settings = msgspec.convert(
            {"grain_angle_deg": float(grain_angle_deg), "phases": phases or {}}, Settings
        )
    except msgspec.ValidationError as error:
        raise Refusal(str(error)) from error
    return analyze_file(Path(path), model or starter_labeler(), settings, um_per_px)
