"""Header values and columns from HDF5, whatever their exact type and shape."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from math import prod
from typing import Any, BinaryIO

import h5py
import numpy as np
from numpy.typing import NDArray

from phasewatch.errors import Refusal, Unfinished
from phasewatch.io.ebsd.ebsd_map import ABSENT
from phasewatch.io.ebsd.points import PHASE, PHI, PHI1, STATUS, Points, check_size
from phasewatch.io.text import number_in, text_of

_LONGEST_VALUE_BYTES = 1 << 16
_LONGEST_RUN_OF_ZEROS = 16
_PROBE_BYTES = 1 << 20

# h5py reports damage through all of these; some come from a group where a dataset should be.
_DAMAGE = (
    OSError,
    RuntimeError,
    KeyError,
    ValueError,
    OverflowError,
    TypeError,
    AttributeError,
)

_descriptor: ContextVar[int] = ContextVar("descriptor")
"""Of the file that is open, for the checks that read its bytes."""


@contextmanager
def reading(file: BinaryIO) -> Iterator[None]:
    """Surround each use of this module. It turns the library's errors into a refusal."""
    _descriptor.set(file.fileno())
    try:
        with np.errstate(all="ignore"):
            yield
    except _DAMAGE as error:
        raise Unfinished(f"the HDF5 file is cut short, damaged or still being written ({error})") from error


def member(group: h5py.Group | None, *paths: str) -> Any:
    """Give what the group holds at the first of these paths, or None. Links are not followed."""
    for path in paths if isinstance(group, h5py.Group) else ():
        if found := _object_at(group, path):
            return (
                h5py.Group(found)
                if isinstance(found, h5py.h5g.GroupID)
                else h5py.Dataset(found, readonly=True)
            )
    return None


def _object_at(group: Any, path: str) -> Any:
    """Through h5py's low level, which is several times quicker for a header's many small values."""
    found = group.id
    for name in os.fsencode(path).split(b"/"):
        if not isinstance(found, h5py.h5g.GroupID) or not found.links.exists(name):
            return None
        if found.links.get_info(name).type != h5py.h5l.TYPE_HARD:
            return None
        found = h5py.h5o.open(found, name)
    return found


def required(group: h5py.Group, *names: str) -> Any:
    """Give what member gives, or raise Unfinished if it is missing."""
    if (found := member(group, *names)) is None:
        raise Unfinished(f"{group.name}/{names[0]} is missing; the file is incomplete or still being written")
    return found


def members(group: h5py.Group | None, kind: type) -> Iterator[tuple[str, Any]]:
    """Give the groups or the datasets directly below a group, with their names."""
    for name in group.id if isinstance(group, h5py.Group) else ():
        if isinstance(found := member(group, os.fsdecode(name)), kind):
            yield text_of(name), found


def path_of(group: h5py.Group) -> str:
    """Give a group's path in its file, without the first slash."""
    return text_of(h5py.h5i.get_name(group.id)).lstrip("/")


def numbered_groups(group: h5py.Group | None) -> dict[int, h5py.Group]:
    """Give a list of phases by the number that is each one's name."""
    numbered = {}
    for name, each in members(group, h5py.Group):
        if not re.fullmatch("[0-9]{1,9}", name):
            raise Refusal(
                f"the header has a phase group named {name!r}, where the format needs the phase's number; "
                "export a .ctf or .ang instead"
            )
        numbered[int(name)] = each
    return numbered


def _values(group: h5py.Group | None, *names: str) -> list[Any]:
    found = next(filter(None, (_object_at(group, name) for name in names if group is not None)), None)
    if not isinstance(found, h5py.h5d.DatasetID) or (shape := found.shape) is None:
        return []
    dtype = found.dtype
    if not 0 < prod(shape) * dtype.itemsize <= _LONGEST_VALUE_BYTES or dtype.kind not in "iufbSO":
        return []
    _check_stored_here(found)
    if dtype.hasobject and (offset := found.get_offset()) is not None:
        # The library fills as much memory as a string's stated length, before it looks at the string.
        lengths = np.frombuffer(os.pread(_descriptor.get(), 16 * prod(shape), offset), "<u4")[::4]
        if lengths.max(initial=0) > _PROBE_BYTES:
            raise ValueError("a text in its header has an impossible length")
    values = np.zeros(shape, dtype)
    found.read(h5py.h5s.ALL, h5py.h5s.ALL, values)
    return list(values.ravel())


def _as_text(value: Any) -> str:
    return (text_of(value.partition(b"\0")[0]) if isinstance(value, bytes) else str(value)).strip()


def text(group: h5py.Group | None, *names: str) -> str:
    """Give the first value of the first of these datasets as text, which is empty if there is none."""
    return _as_text([*_values(group, *names), ""][0])


def attribute(group: h5py.Group, name: str) -> str:
    """Give the first value of an attribute as text, which is empty if there is none."""
    is_text = name in group.attrs and h5py.check_string_dtype(group.attrs.get_id(name).dtype)
    return _as_text([*np.ravel(group.attrs[name]), ""][0]) if is_text else ""


def numbers(group: h5py.Group | None, name: str, count: int) -> list[float | None]:
    """Give count numbers, with None for each that is missing. A float32 of 0.1 gives 0.1."""
    return [*(number_in(_as_text(value)) for value in _values(group, name)), *[None] * count][:count]


def number(group: h5py.Group | None, *names: str) -> float | None:
    """Give the first value of the first of these datasets as a finite number, or None."""
    return number_in(text(group, *names))


def columns(
    datasets: Mapping[int, h5py.Dataset | None], single_phase_is_zero: bool = False
) -> dict[int, NDArray[Any]]:
    """Read those that exist, by their column in `phasewatch.io.ebsd.points`. PHI1 may hold all three angles.

    Refuses a pre-allocated copy whose zeros start inside one of them, and angles that are half written.
    """
    read = {key: flat_values(dataset) for key, dataset in datasets.items() if dataset is not None}
    count = len(read[PHASE])
    if PHI not in read:
        read[PHI1] = read[PHI1].reshape(-1, 3)
    for key, values in read.items():
        dataset: h5py.Dataset = datasets[key]
        if len(values) != count:
            raise Unfinished(f"{dataset.name} has {len(values):,} points, not {count:,}")
        if not count or values[-1].any() or (key == PHASE and single_phase_is_zero):
            continue
        start = start_of_zeros(values)
        # Unsolved points may well end in zeros, but then in phase and angles alike.
        solved = read[PHASE][start:] > 0
        if STATUS in read:
            solved &= read[STATUS][start:] >= 0
        is_half_filled = (
            key == PHI1 and np.count_nonzero(solved) > _LONGEST_RUN_OF_ZEROS + count // 20 and start
        )
        if is_half_filled or ((solved.any() or (read[PHI1][start:] > 0).any()) and _is_last_in_file(dataset)):
            raise Unfinished(f"{dataset.name} ends in zeros; the file is still being written or copied")
    return read


def start_of_zeros(values: NDArray[Any]) -> int:
    """Give the index from which all entries are zero. An entry may be a row of several values."""
    flat = values.reshape(-1)
    for length in (1 << 12, len(flat)):
        if len(written := np.flatnonzero(flat[-length:] != 0)):
            return int(max(0, len(flat) - length) + written[-1]) // (len(flat) // len(values)) + 1
    return 0


def mark_unwritten_tail(points: Points) -> Points:
    """Make the last points absent if the writer has not reached them, so that the map is partial.

    Such points are zeros in every column, whereas a point that failed to index still has a quality.
    """
    if points.quality is None or not len(points.quality) or points.quality[-1]:
        return points
    start = max(start_of_zeros(points.quality), start_of_zeros(points.euler_rad))
    tail = len(points.number) - start
    # A converter that gives no quality to unindexed points leaves zeros all over the map.
    if points.quality.any() and tail > _LONGEST_RUN_OF_ZEROS + np.count_nonzero(points.quality[:start] == 0):
        points.number[start:] = ABSENT
    return points


def flat_values(dataset: h5py.Dataset) -> NDArray[Any]:
    """Read a dataset of numbers as one flat array."""
    check_size(dataset.size // 3 if dataset.shape[-1:] == (3,) else dataset.size)
    if dataset.dtype.kind not in "iuf":
        raise Refusal(f"{dataset.name} does not hold numbers")
    check_written(dataset)
    values = np.empty(dataset.shape, dataset.dtype.newbyteorder("="))
    if values.size:
        dataset.id.read(h5py.h5s.ALL, h5py.h5s.ALL, values)
    return values.reshape(-1)


def check_written(dataset: h5py.Dataset) -> None:
    """Refuse a dataset whose values are not in this file, or not yet."""
    _check_stored_here(dataset.id)
    if dataset.size and not dataset.id.get_storage_size():
        raise Unfinished(f"{dataset.name} has not been written yet")


def _check_stored_here(dataset: h5py.h5d.DatasetID) -> None:
    creation = dataset.get_create_plist()
    if creation.get_external_count() or creation.get_layout() == h5py.h5d.VIRTUAL:
        name = text_of(h5py.h5i.get_name(dataset))
        raise Refusal(f"{name} is stored in another file; export a .ctf or .ang instead")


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
