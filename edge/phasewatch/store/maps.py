"""Loading a stored EBSD measurement."""

from pathlib import Path
from typing import Any, get_type_hints

import msgspec
import numpy as np
from numpy.typing import NDArray

from phasewatch.grains.feature_names import COLUMN
from phasewatch.grains.grains import Grains
from phasewatch.grains.measurement import Measurement
from phasewatch.io.ebsd.ebsd_map import EbsdMap, Phase
from phasewatch.store.arrays import read_arrays
from phasewatch.store.fingerprint import Fingerprint
from phasewatch.store.groups import read_attribute
from phasewatch.store.records import MapRecord
from phasewatch.store.store import Store

POINT_ARRAYS = ("euler_rad", "phase", "quality")
_HEADER_TYPES = get_type_hints(EbsdMap)


def load_measurement(store: Store, measurement_id: str) -> Measurement:
    folder = store.folder / "measurements" / measurement_id
    record = read_attribute(folder, "record", MapRecord)
    arrays = read_arrays(folder)
    scan = _scan(folder, arrays)
    return Measurement(
        scan=scan,
        settings=record.settings,
        grains=Grains(
            arrays["grain_map"],
            arrays["grain_phase"],
            arrays["grain_points"],
            _in_current_order(folder, arrays["features"]),
        ),
        feature_version=record.feature_version,
        grains_min10=record.grains_min10,
        mean_kam_deg=record.mean_kam_deg,
        warnings=record.warnings[len(scan.warnings) :],
    )


def load_points(store: Store, measurement_id: str) -> EbsdMap:
    """Load a map as it was read from its export, without its grains."""
    folder = store.folder / "measurements" / measurement_id
    stored = read_attribute(folder, "arrays", dict[str, int])
    return _scan(folder, read_arrays(folder, *(name for name in POINT_ARRAYS if name in stored)))


def load_grain_table(
    store: Store, measurement_id: str
) -> tuple[NDArray[np.uint8], NDArray[np.int32], NDArray[np.float32]]:
    """Load each grain's phase, points and features, as in Grains, without the map's points."""
    folder = store.folder / "measurements" / measurement_id
    phase, points, features = read_arrays(folder, "grain_phase", "grain_points", "features").values()
    return phase, points, _in_current_order(folder, features)


def load_phases(store: Store, measurement_id: str) -> tuple[Phase, ...]:
    header = read_attribute(store.folder / "measurements" / measurement_id, "scan", dict[str, Any])
    return msgspec.convert(header["phases"], tuple[Phase, ...])


def load_grain_map(store: Store, measurement_id: str) -> NDArray[np.int32]:
    return read_arrays(store.folder / "measurements" / measurement_id, "grain_map")["grain_map"]


def load_fingerprint(store: Store, measurement_id: str) -> Fingerprint:
    return read_attribute(store.folder / "measurements" / measurement_id, "fingerprint", Fingerprint)


def _scan(folder: Path, arrays: dict[str, NDArray[Any]]) -> EbsdMap:
    stored = read_attribute(folder, "scan", dict[str, Any])
    header = {name: msgspec.convert(value, _HEADER_TYPES[name]) for name, value in stored.items()}
    return EbsdMap(arrays["euler_rad"], arrays["phase"], arrays.get("quality"), **header)


def _in_current_order(folder: Path, features: NDArray[np.float32]) -> NDArray[np.float32]:
    """Put stored features into today's columns, by name. Those added since are NaN."""
    names = read_attribute(folder, "feature_names", list[str])
    if names == list(COLUMN):
        return features
    current = np.full((len(features), len(COLUMN)), np.nan, np.float32)
    current[:, [COLUMN[name] for name in names]] = features
    return current
