"""Reading a record's arrays. zarr reads a missing chunk as zeros, so each is compared with a checksum."""

from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from phasewatch.errors import Damage
from phasewatch.store.groups import read_attribute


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
        if crc32(arrays[name].data) != checksums[name]:
            raise Damage(folder / name, "its values are not those that were written")
    return arrays
