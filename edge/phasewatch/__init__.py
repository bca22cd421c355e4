"""The public Python API. docs/api.md describes it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from phasewatch.analysis import EbsdAnalysis, SemAnalysis
    from phasewatch.api import analyze, analyze_all, load_model
    from phasewatch.constituents.names import CONSTITUENTS
    from phasewatch.errors import Refusal
    from phasewatch.grains.feature_names import FEATURE_NAMES

__all__ = [
    "CONSTITUENTS",
    "FEATURE_NAMES",
    "EbsdAnalysis",
    "Refusal",
    "SemAnalysis",
    "analyze",
    "analyze_all",
    "load_model",
]


def __getattr__(name: str) -> Any:
    # Every command imports this package, and most of them do not need the analysis.
    if name not in __all__:
        raise AttributeError(f"module 'phasewatch' has no attribute {name!r}")
    return getattr(import_module("phasewatch.api"), name)


def __dir__() -> list[str]:
    return __all__
