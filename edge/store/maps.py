"""Storing an EBSD measurement and its labellings, and getting them back exactly."""

import dataclasses
import time
from collections.abc import Callable, Iterable
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from edge.constituents.labelling import Labelling, points_by_constituent
from edge.grains.feature_names import FEATURE_NAMES
from edge.grains.grains import Grains
from edge.measurement import Measurement
from edge.scans.ebsd_map import EbsdMap, Phase
from edge.scans.identity import Fingerprint
from edge.store.arrays import read_arrays, write_arrays
from edge.store.groups import read_attribute
from edge.store.records import MapLabels, MapRecord, Source, digest, labelling_name
from edge.store.store import Store

POINT_ARRAYS = ("euler_rad", "phase", "quality")


def map_record(
    measurement: Measurement, labelling: Labelling, fingerprint: Fingerprint, source: Source, seconds: float
) -> MapRecord:
    scan, export = measurement.scan, digest(fingerprint.digest, source.hashes)
    measured_points = int(measurement.grains.points.sum(dtype=np.int64))
    return MapRecord(
        id=digest(export, measurement.settings, measurement.feature_version),
        time=time.time(),
        source=source,
        warnings=(*scan.warnings, *measurement.warnings),
        seconds=seconds,
        export=export,
        field_key=fingerprint.key,
        rank=tuple(fingerprint.rank),
        model=labelling.model,
        settings=measurement.settings,
        feature_version=measurement.feature_version,
        partial=scan.partial,
        points=scan.points,
        stated_points=scan.stated_points,
        measured_points=measured_points,
        indexed_points=scan.indexed_points,
        step_um=scan.step_x_um,
        area_um2=measured_points * scan.point_area_um2,
        grains=len(measurement.grains.points),
        grains_min10=measurement.grains_min10,
        mean_kam_deg=measurement.mean_kam_deg,
    )


def save_map(
    store: Store,
    record: MapRecord,
    measurement: Measurement,
    labelling: Labelling,
    fingerprint: Fingerprint,
    other_versions: Callable[[], Iterable[str]],
) -> None:
    """other_versions is asked under the commit lock, so two writers cannot miss each other's versions."""
    scan, grains = measurement.scan, measurement.grains
    arrays: dict[str, Any] = {name: getattr(scan, name) for name in POINT_ARRAYS} | {
        "grain_map": grains.grain_map,
        "grain_phase": grains.phase,
        "grain_points": grains.points,
        "features": grains.features,
    }
    header = [field.name for field in dataclasses.fields(scan) if field.name not in POINT_ARRAYS]
    with store.stage() as staged:
        attributes = {
            "scan": {name: getattr(scan, name) for name in header},
            "feature_names": FEATURE_NAMES,
            "fingerprint": fingerprint,
            "arrays": write_arrays(staged, arrays),
        }
        save_labelling(
            store, record.id, labelling, grains
        )  # first, so that no reader finds the map unlabelled
        with store.lock():
            record = msgspec.structs.replace(record, same_as=tuple(sorted(other_versions())))
            store.publish(staged, "measurements", record.id, {"record": record, **attributes})


def load_measurement(store: Store, measurement_id: str) -> Measurement:
    folder = store.folder / "measurements" / measurement_id
    record = read_attribute(folder, "record", MapRecord)
    header = read_attribute(folder, "scan", dict[str, Any])
    header["phases"] = load_phases(store, measurement_id)
    header["warnings"] = tuple(header["warnings"])
    arrays = read_arrays(folder)
    return Measurement(
        scan=EbsdMap(arrays["euler_rad"], arrays["phase"], arrays.get("quality"), **header),
        settings=record.settings,
        grains=Grains(arrays["grain_map"], arrays["grain_phase"], arrays["grain_points"], arrays["features"]),
        feature_version=record.feature_version,
        grains_min10=record.grains_min10,
        mean_kam_deg=record.mean_kam_deg,
        warnings=record.warnings[len(header["warnings"]) :],
    )


def load_grain_table(
    store: Store, measurement_id: str
) -> tuple[NDArray[np.uint8], NDArray[np.int32], NDArray[np.float32]]:
    """Each grain's phase, points and features, as in Grains, without reading the map's points."""
    folder = store.folder / "measurements" / measurement_id
    phase, points, features = read_arrays(folder, "grain_phase", "grain_points", "features").values()
    return phase, points, features


def load_phases(store: Store, measurement_id: str) -> tuple[Phase, ...]:
    header = read_attribute(store.folder / "measurements" / measurement_id, "scan", dict[str, Any])
    return msgspec.convert(header["phases"], tuple[Phase, ...])


def load_grain_map(store: Store, measurement_id: str) -> NDArray[np.int32]:
    return read_arrays(store.folder / "measurements" / measurement_id, "grain_map")["grain_map"]


def load_fingerprint(store: Store, measurement_id: str) -> Fingerprint:
    return read_attribute(store.folder / "measurements" / measurement_id, "fingerprint", Fingerprint)


def save_labelling(store: Store, measurement_id: str, labelling: Labelling, grains: Grains) -> None:
    record = MapLabels(
        measurement=measurement_id,
        model=labelling.model,
        points=tuple(points_by_constituent(labelling.label, grains.points).tolist()),
        warnings=labelling.warnings,
    )
    with store.stage() as staged:
        arrays = write_arrays(staged, {"label": labelling.label, "confidence": labelling.confidence})
        name = labelling_name(measurement_id, labelling.model)
        store.publish(staged, "labellings", name, {"record": record, "arrays": arrays})


def load_labelling(store: Store, measurement_id: str, model_id: str) -> Labelling:
    folder = store.folder / "labellings" / labelling_name(measurement_id, model_id)
    record = read_attribute(folder, "record", MapLabels)
    arrays = read_arrays(folder)
    return Labelling(record.model, arrays["label"], arrays["confidence"], record.warnings)
