"""Reading a record's arrays. zarr reads a missing chunk as zeros, so each is compared with a checksum."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phasewatch.errors import Damage
from phasewatch.store.groups import read_attribute


def checksum(values: NDArray[Any]) -> int:
    """Give the CRC-32 of a contiguous array. libdeflate's is five times as fast as zlib's."""
    from imagecodecs import deflate_crc32

    return deflate_crc32(values.reshape(-1).view(np.uint8).data)


def read_arrays(folder: Path, *names: str) -> dict[str, NDArray[Any]]:
    """Read the arrays named, or else all that the record has. Raises Damage."""
    import zarr  # it takes long to import, and most commands read no array

    checksums = read_attribute(folder, "arrays", dict[str, int])
    arrays = {}
    for name in names or checksums:
        try:
            arrays[name] = np.ascontiguousarray(zarr.open_array(folder / name, mode="r")[...])
        except (OSError, ValueError, TypeError, KeyError, RuntimeError) as error:
            raise Damage(folder / name, error) from error
        if checksum(arrays[name]) != checksums[name]:
            raise Damage(folder / name, "its values are not those that were written")
    return arrays
