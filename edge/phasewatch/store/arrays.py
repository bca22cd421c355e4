"""A record's arrays. zarr reads a missing chunk as zeros, so each array is held against a checksum."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
import zarr
from numpy.typing import NDArray
from zarr.codecs import BloscCodec

from phasewatch.errors import Damage
from phasewatch.store.groups import read_attribute

CHUNK_BYTES = 8 << 20
DIMENSIONS = {
    "euler_rad": ("row", "column", "angle"),
    "phase": ("row", "column"),
    "quality": ("row", "column"),
    "grain_map": ("row", "column"),
    "grain_phase": ("grain",),
    "grain_points": ("grain",),
    "features": ("grain", "feature"),
    "pixels": ("row", "column"),
    "label": ("grain",),
    "code": ("grain",),
    "confidence": ("grain",),
    "html": ("byte",),
    "pdf": ("byte",),
}


def write_arrays(folder: Path, arrays: Mapping[str, NDArray[Any] | None]) -> dict[str, int]:
    """Write those that are not None. The checksums returned belong in the record's attribute "arrays"."""
    checksums = {}
    for name, values in arrays.items():
        if values is None:
            continue
        rows = min(len(values), CHUNK_BYTES // max(1, values[:1].nbytes))
        zarr.create_array(
            folder / name,
            data=values,
            chunks=(max(1, rows), *values.shape[1:]),
            compressors=BloscCodec(cname="lz4", shuffle="shuffle"),
            dimension_names=DIMENSIONS[name],
            chunk_key_encoding={"name": "default", "separator": "."},
            config={"write_empty_chunks": True},
        )
        checksums[name] = crc32(np.ascontiguousarray(values).data)
    return checksums


def read_arrays(folder: Path, *names: str) -> dict[str, NDArray[Any]]:
    """The arrays named, or else all that the record has."""
    checksums = read_attribute(folder, "arrays", dict[str, int])
    arrays = {}
    for name in names or checksums:
        try:
            arrays[name] = np.ascontiguousarray(zarr.open_array(folder / name, mode="r")[...])
        except (OSError, ValueError, TypeError, KeyError, RuntimeError) as error:
            raise Damage(folder / name, error) from error
        if crc32(arrays[name].data) != checksums[name]:
            raise Damage(folder / name, "its values are not those that were written")
    return arrays
