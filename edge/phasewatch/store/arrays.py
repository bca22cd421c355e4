"""A record's arrays. zarr reads a missing chunk as zeros, so each array is compared with a checksum."""

import sys
from collections.abc import Mapping
from math import ceil
from pathlib import Path
from typing import Any
from zlib import crc32

import msgspec
import numpy as np
from numcodecs import Blosc
from numpy.typing import NDArray

from phasewatch.errors import Damage
from phasewatch.store.groups import GROUP_FILE, read_attribute

CHUNK_BYTES = 8 << 20
COMPRESSION = {"cname": "zstd", "clevel": 1, "blocksize": 1 << 19}
DIMENSIONS = {
    "euler_rad": ("row", "column", "angle"),
    "euler_counts": ("row", "column", "angle"),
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
        values = np.ascontiguousarray(values)
        _write_array(folder / name, values, DIMENSIONS[name])
        checksums[name] = crc32(values.data)
    return checksums


def _write_array(folder: Path, values: NDArray[Any], dimensions: tuple[str, ...]) -> None:
    """Write what zarr.create_array would. That takes 3 ms an array, which is most of a small scan's time."""
    rows = max(1, ceil(len(values) / max(1, ceil(values.nbytes / CHUNK_BYTES))))
    blosc = {"typesize": values.itemsize, "shuffle": "shuffle", **COMPRESSION}
    metadata = {
        "zarr_format": 3,
        "node_type": "array",
        "shape": values.shape,
        "data_type": values.dtype.name,
        "dimension_names": dimensions,
        "fill_value": np.zeros((), values.dtype).item(),
        "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": (rows, *values.shape[1:])}},
        "chunk_key_encoding": {"name": "default", "configuration": {"separator": "."}},
        "codecs": [
            {"name": "bytes", "configuration": {"endian": sys.byteorder}},
            {"name": "blosc", "configuration": blosc},
        ],
    }
    folder.mkdir()
    (folder / GROUP_FILE).write_bytes(msgspec.json.encode(metadata))
    for start in range(0, len(values), rows):
        chunk = values[start : start + rows]
        if len(chunk) < rows:
            chunk = np.concatenate([chunk, np.zeros((rows - len(chunk), *values.shape[1:]), values.dtype)])
        name = f"c.{start // rows}" + ".0" * (values.ndim - 1)
        (folder / name).write_bytes(Blosc(shuffle=Blosc.SHUFFLE, **COMPRESSION).encode(chunk))


def read_arrays(folder: Path, *names: str) -> dict[str, NDArray[Any]]:
    """Read the arrays named, or else all that the record has. Raises Damage."""
    import zarr  # it takes long to import, and writing does not need it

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
