"""Storing an SEM picture and a CNN's readings of it."""

import hashlib
import time
from collections.abc import Callable, Iterable

import msgspec

from edge.ms_sigma.reading import ImageReading
from edge.scans.micrograph import Micrograph
from edge.store.arrays import read_arrays, write_arrays
from edge.store.groups import read_attribute
from edge.store.records import PictureLabels, PictureRecord, Source, digest, labelling_name
from edge.store.store import Store


def picture_record(micrograph: Micrograph, source: Source, cnn: str | None, seconds: float) -> PictureRecord:
    pixels_digest = digest(micrograph.pixels.shape, hashlib.sha256(micrograph.pixels.tobytes()).digest())
    return PictureRecord(
        id=digest(pixels_digest, micrograph.um_per_px, source.hashes),
        time=time.time(),
        source=source,
        warnings=micrograph.warnings,
        seconds=seconds,
        pixels_digest=pixels_digest,
        cnn=cnn,
        um_per_px=micrograph.um_per_px,
        data_bar_rows=micrograph.data_bar_rows,
        unusable_reason=micrograph.unusable_reason,
        vendor=micrograph.vendor,
    )


def save_picture(
    store: Store, record: PictureRecord, micrograph: Micrograph, other_versions: Callable[[], Iterable[str]]
) -> None:
    """other_versions is asked under the commit lock, so two writers cannot miss each other's versions."""
    with store.stage() as staged:
        arrays = write_arrays(staged, {"pixels": micrograph.pixels})
        with store.lock():
            record = msgspec.structs.replace(record, same_as=tuple(sorted(other_versions())))
            store.publish(staged, "measurements", record.id, {"record": record, "arrays": arrays})


def load_picture(store: Store, measurement_id: str) -> Micrograph:
    folder = store.folder / "measurements" / measurement_id
    record = read_attribute(folder, "record", PictureRecord)
    return Micrograph(
        pixels=read_arrays(folder)["pixels"],
        um_per_px=record.um_per_px,
        data_bar_rows=record.data_bar_rows,
        unusable_reason=record.unusable_reason,
        vendor=record.vendor,
        warnings=record.warnings,
    )


def save_reading(store: Store, measurement_id: str, reading: ImageReading) -> None:
    name = labelling_name(measurement_id, reading.model, reading.specimen)
    record = PictureLabels(measurement=measurement_id, reading=reading)
    with store.stage() as staged:
        store.publish(staged, "labellings", name, {"record": record, "arrays": {}})
