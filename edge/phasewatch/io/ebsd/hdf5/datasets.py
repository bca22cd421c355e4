"""Header values and columns from HDF5, whatever their exact type and shape."""

import os
import struct
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from math import isfinite
from typing import Any, BinaryIO

import h5py
import numpy as np
from numpy.typing import NDArray

from phasewatch.errors import Refusal, Unfinished
from phasewatch.io.ebsd.points import PHASE, PHI, PHI1, check_size
from phasewatch.io.text import text_of

_LONGEST_VALUE_BYTES = 1 << 16
_PROBE_BYTES = 1 << 20
_HEAP_REFERENCE = struct.Struct("<4xQ4x")
_HEAP_ENTRY = struct.Struct("<H6xQ")

_descriptor: ContextVar[int] = ContextVar("descriptor")
"""Of the file that is open, for the checks that read its bytes."""


@contextmanager
def opened(file: BinaryIO) -> Iterator[h5py.File]:
    """Open as HDF5 without a lock, which over SMB could make the microscope's own write fail.

    The library is given the open file, because it may lock a path even when it is asked not to.
    """
    _descriptor.set(file.fileno())
    with h5py.File(file, "r") as root:
        yield root


def member(group: h5py.Group, *names: str) -> Any:
    """The first of these that the group itself holds, or None. Links to other files are not followed."""
    for name in names:
        if isinstance(group.get(name, getlink=True), h5py.HardLink):
            return group[name]
    return None


def required(group: h5py.Group, *names: str) -> Any:
    if (found := member(group, *names)) is None:
        raise Unfinished(f"{group.name}/{names[0]} is missing; the file is incomplete or still being written")
    return found


def subgroups(group: h5py.Group | None) -> Iterator[tuple[str, h5py.Group]]:
    for name in group or ():
        if isinstance(found := member(group, name), h5py.Group):
            yield name, found


def _values(group: h5py.Group, *names: str) -> list[Any]:
    dataset = member(group, *names)
    if dataset is None or not dataset.size or dataset.nbytes > _LONGEST_VALUE_BYTES:
        return []
    if dataset.dtype.hasobject:
        _check_string_heaps(dataset)
    return list(np.ravel(_stored_here(dataset)[()]))


def _check_string_heaps(dataset: h5py.Dataset) -> None:
    """The HDF5 library loops for ever on a heap of strings that ends in zeros, as in a half-made copy."""
    if (offset := dataset.id.get_offset()) is None or dataset.file.id.get_create_plist().get_sizes() != (
        8,
        8,
    ):
        return
    descriptor = _descriptor.get()
    references = os.pread(descriptor, _HEAP_REFERENCE.size * dataset.size, offset)
    for (address,) in set(_HEAP_REFERENCE.iter_unpack(references)) - {(0,)}:
        heap = os.pread(descriptor, _PROBE_BYTES, dataset.file.userblock_size + address)
        at, end = _HEAP_ENTRY.size, min(_HEAP_ENTRY.unpack_from(heap)[1], len(heap))
        while at + _HEAP_ENTRY.size <= end:
            index, size = _HEAP_ENTRY.unpack_from(heap, at)
            step = _HEAP_ENTRY.size + -(-size // 8) * 8 if index else size
            if not 0 < step < 1 << 32:
                raise Unfinished(f"the text of {dataset.name} is damaged or still being written")
            at += step


def text(group: h5py.Group, *names: str) -> str:
    value = [*_values(group, *names), ""][0]
    return (text_of(value) if isinstance(value, bytes) else str(value)).strip()


def numbers(group: h5py.Group, *names: str) -> list[float | None]:
    """As they would be printed, so that a float32 step of 0.1 is 0.1."""
    return [float(str(value)) if isfinite(value) else None for value in _values(group, *names)]


def number(group: h5py.Group, *names: str) -> float | None:
    return [*numbers(group, *names), None][0]


def columns(
    datasets: Mapping[int, h5py.Dataset | None], single_phase_is_zero: bool = False
) -> dict[int, NDArray[Any]]:
    """Read those that exist, by their column in `phasewatch.io.ebsd.points`. PHI1 may hold all three angles.

    Refuses a pre-allocated copy whose zeros start inside one of them.
    """
    read = {key: _column(dataset) for key, dataset in datasets.items() if dataset is not None}
    count = len(read[PHASE])
    if PHI not in read:
        read[PHI1] = read[PHI1].reshape(-1, 3)
    for key, values in read.items():
        dataset: h5py.Dataset = datasets[key]
        if len(values) != count:
            raise Unfinished(f"{dataset.name} has {len(values):,} points, not {count:,}")
        if count and not values[-1].any() and _is_last_in_file(dataset):
            written = np.flatnonzero(values.reshape(count, -1).any(axis=1))
            start = written[-1] + 1 if len(written) else 0
            # Unsolved points may well end in zeros, but then in phase and angles alike.
            solved = (read[PHASE][start:] > 0).any() or (read[PHI1][start:] > 0).any()
            if solved and not (key == PHASE and single_phase_is_zero):
                raise Unfinished(
                    f"the file ends in zeros from within {dataset.name}; it is still being copied"
                )
    return read


def _column(dataset: h5py.Dataset) -> NDArray[Any]:
    check_size(dataset.size // 3 if dataset.shape[-1:] == (3,) else dataset.size)
    if dataset.dtype.kind not in "iuf":
        raise Refusal(f"{dataset.name} does not hold numbers")
    if dataset.size and not dataset.id.get_storage_size():
        raise Unfinished(f"{dataset.name} has not been written yet")
    values = np.empty(dataset.shape, dataset.dtype.newbyteorder("="))
    if values.size:
        _stored_here(dataset).read_direct(values)
    return values.reshape(-1)


def _stored_here(dataset: h5py.Dataset) -> h5py.Dataset:
    if dataset.external or dataset.is_virtual:
        raise Refusal(f"{dataset.name} is stored in another file")
    return dataset


def _is_last_in_file(dataset: h5py.Dataset) -> bool:
    """Whether nothing but zeros follows the dataset."""
    ends = []
    if dataset.chunks:
        dataset.id.chunk_iter(lambda chunk: ends.append(chunk.byte_offset + chunk.size))
    elif (offset := dataset.id.get_offset()) is not None:
        ends.append(offset + dataset.id.get_storage_size())
    descriptor = _descriptor.get()
    starts = range(max(ends, default=0), os.fstat(descriptor).st_size, _PROBE_BYTES)
    return not any(os.pread(descriptor, _PROBE_BYTES, start).strip(b"\0") for start in reversed(starts))
