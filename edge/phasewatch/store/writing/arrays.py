"""Writing a record's arrays as zarr, on all cores."""

import os
import sys
from collections.abc import Callable, Mapping
from functools import partial
from math import ceil
from pathlib import Path
from typing import Any
from zlib import crc32

import msgspec
import numpy as np
from numcodecs import Blosc
from numpy.typing import NDArray

from phasewatch.parallel import in_threads_if_large
from phasewatch.store.groups import GROUP_FILE

CHUNK_BYTES = 6 << 20

COMPRESSION = {"cname": "zstd", "clevel": 1, "blocksize": 1 << 21}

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
    given = {name: np.ascontiguousarray(values) for name, values in arrays.items() if values is not None}
    jobs: list[Callable[[], Any]] = [partial(crc32, values.data) for values in given.values()]
    jobs += [
        job for name, values in given.items() for job in _declare(folder / name, values, DIMENSIONS[name])
    ]
    results = in_threads_if_large(max(values.size for values in given.values()), jobs)
    return dict(zip(given, results, strict=False))


def _declare(folder: Path, values: NDArray[Any], dimensions: tuple[str, ...]) -> list[Callable[[], None]]:
    """Write an array's metadata, and give the jobs that write its chunks.

    zarr.create_array takes 3 ms an array, which would be most of a small scan's time.
    """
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

    def write_chunk(start: int) -> None:
        chunk = values[start : start + rows]
        if len(chunk) < rows:
            chunk = np.concatenate([chunk, np.zeros((rows - len(chunk), *values.shape[1:]), values.dtype)])
        with (folder / (f"c.{start // rows}" + ".0" * (values.ndim - 1))).open("wb") as file:
            file.write(Blosc(shuffle=Blosc.SHUFFLE, **COMPRESSION).encode(chunk))
            # This starts the disk at once, so that the sync of the whole record has less to wait for.
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    return [partial(write_chunk, start) for start in range(0, len(values), rows)]
