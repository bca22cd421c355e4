"""The summaries of measurements, from which totals follow without opening an array.

They are stored for good: a field is never renamed, and a new one has a default.
"""

import hashlib
from typing import Any

import msgspec

from phasewatch.settings import Settings


class Place(msgspec.Struct, frozen=True, order=True, gc=False):
    """Where an export was found."""

    folder: str
    """The watched folder."""
    path: str
    """Below it, with forward slashes."""


class SourceFile(msgspec.Struct, frozen=True, gc=False):
    name: str
    size_bytes: int
    sha256: str | None
    """None for a large HDF5 file, which is mostly patterns that are never read."""


class Source(msgspec.Struct, frozen=True, gc=False):
    place: Place
    files: tuple[SourceFile, ...]
    """The export, then its other half or its sidecars."""

    @property
    def sha256(self) -> str | None:
        return self.files[0].sha256

    @property
    def hashes(self) -> list[str | None]:
        return [file.sha256 for file in self.files]


class _Measured(msgspec.Struct, frozen=True, kw_only=True, tag_field="kind", gc=False):
    id: str
    time: float
    source: Source
    same_as: tuple[str, ...] = ()
    """Earlier measurements of the same field or picture."""
    warnings: tuple[str, ...] = ()
    seconds: float = 0.0


class MapRecord(_Measured, frozen=True, kw_only=True, tag="ebsd"):
    export: str
    """Equal for measurements of the same points from the same bytes, whatever their settings."""
    field_key: str
    rank: tuple[int | str, ...]
    """Among versions of a field the greatest counts. This and field_key come from the fingerprint."""
    model: str
    """The labeler that named it first."""
    settings: Settings
    feature_version: int
    partial: bool
    points: int
    stated_points: int | None
    measured_points: int
    indexed_points: int
    step_um: float
    area_um2: float
    grains: int
    grains_min10: int
    mean_kam_deg: float | None

    @property
    def hit_rate(self) -> float:
        return self.indexed_points / self.measured_points


class ImageRecord(_Measured, frozen=True, kw_only=True, tag="sem"):
    pixels_digest: str
    cnn: str | None
    """The CNN in use when it arrived."""
    um_per_px: float | None
    data_bar_rows: int
    unusable_reason: str | None
    vendor: str


MeasurementRecord = MapRecord | ImageRecord


def digest(*parts: Any) -> str:
    return hashlib.sha256(msgspec.json.encode(parts, order="deterministic")).hexdigest()[:16]


def model_hash(model_id: str) -> str:
    """The part of a bundle's id that is safe in a path."""
    return model_id.rpartition("-")[2]
