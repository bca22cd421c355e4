"""Opens an HDF5 file, finds its scans at any depth, and tells whose layout each has."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

import h5py

from phasewatch.errors import NotAScan, Refusal, Unfinished
from phasewatch.io.ebsd.ebsd_map import EbsdMap
from phasewatch.io.ebsd.hdf5.apex import TABLE, read_apex
from phasewatch.io.ebsd.hdf5.bruker import read_bruker
from phasewatch.io.ebsd.hdf5.datasets import member, members, path_of, reading
from phasewatch.io.ebsd.hdf5.edax import read_edax
from phasewatch.io.ebsd.hdf5.heaps import SIGNATURE, CheckedFile
from phasewatch.io.ebsd.hdf5.oxford import electron_images, read_oxford
from phasewatch.io.sem.sem_image import SemImage

Reader = Callable[[], Sequence[EbsdMap | SemImage]]

# By a dataset that only this vendor has, since not every exporter writes Manufacturer.
_READERS = {
    "EBSD/Data/Euler": read_oxford,
    "EBSD/Data/Phi1": read_edax,
    "EBSD/Data/phi1": read_bruker,
    TABLE: read_apex,
}
_EBSD_NAME = re.compile(rb"(?i)ebsd|euler|phi_?1|crystal_?map|kikuchi|quat(s|ernions?)\b|orientations")
_MOST_GROUPS = 100_000
_OTHER_LAYOUT = "a layout that cannot be read; export the map as .ctf or .ang from the program that wrote it"


@contextmanager
def hdf5_readers(file: BinaryIO, start: bytes) -> Iterator[list[tuple[str, Reader]]]:
    """Give the name and a reader of each scan in an open file, of which start is the first bytes.

    No lock is taken, since over SMB it could make the microscope's own write fail. The library is given the
    open file, because it may lock a path even when it is asked not to.
    """
    if SIGNATURE not in start and not SIGNATURE.startswith(start.rstrip(b"\0")):
        raise Refusal("this is not an HDF5 file")
    # The kernel takes as long to list its locks as a map takes to read.
    with ThreadPoolExecutor(1) as beside, ExitStack() as stack:
        no_writer = beside.submit(_check_no_local_writer, file)

        def read(reader: Reader) -> Sequence[EbsdMap | SemImage]:
            try:
                with reading(file):
                    return reader()
            finally:
                no_writer.result()

        try:
            with reading(file):
                readers = _readers(stack.enter_context(h5py.File(CheckedFile(file, start), "r")))
        except Refusal:
            no_writer.result()
            raise
        yield [(name, partial(read, reader)) for name, reader in readers]


def _check_no_local_writer(file: BinaryIO) -> None:
    """A writer's HDF5 library locks the file, and the kernel lists the locks of this machine's programs."""
    stat = os.fstat(file.fileno())
    inode = f"{os.major(stat.st_dev):02x}:{os.minor(stat.st_dev):02x}:{stat.st_ino}"
    with suppress(OSError):
        if re.search(rf"WRITE +\S+ {inode} ", Path("/proc/locks").read_text()):
            raise Unfinished("another program still has the file open for writing")


def _readers(root: h5py.File) -> list[tuple[str, Reader]]:
    groups = list(_groups(root))
    maps = [group for group in groups if _holds_map(group)]
    readers: list[tuple[str, Reader]] = [
        ((path_of(group) or "/") * (len(maps) > 1), partial(_read_map, group)) for group in maps
    ]
    # A particle analysis holds an image of each of thousands of particles, and no map.
    slices = [group for group in groups if member(group, "Electron Image") is not None]
    for group in slices if len(slices) == 1 else [each for each in slices if each in maps]:
        prefix = f"{path_of(group)}/" * (len(slices) > 1)
        readers += [(prefix + name, reader) for name, reader in electron_images(group).items()]
    if readers:
        return readers if maps or len(readers) > 1 else [("", readers[0][1])]
    if any(_EBSD_NAME.search(name) for group in groups for name in group.id):
        raise Refusal(f"this HDF5 file holds EBSD data in {_OTHER_LAYOUT}")
    raise NotAScan("this HDF5 file holds no EBSD map and no electron image")


def _holds_map(group: h5py.Group) -> bool:
    """A project or specimen may itself be called EBSD, and then holds maps further down."""
    ebsd = member(group, "EBSD")
    if member(ebsd, "Data", "Header", "ANG") is not None:
        return True
    return isinstance(ebsd, h5py.Group) and not len(ebsd)


def _groups(root: h5py.Group) -> Iterator[h5py.Group]:
    """All groups in the order of the file, without those inside a map's group."""
    seen, waiting = set(), [root]
    while waiting:
        if (group := waiting.pop()).id in seen:
            continue
        seen.add(group.id)
        if len(seen) > _MOST_GROUPS:
            raise Refusal(
                f"the file has more than the limit of {_MOST_GROUPS:,} groups; export each map alone"
            )
        yield group
        own = (
            ("EBSD", "Data Processing", "Electron Image", "EDS", "SEM-PRIAS Images")
            if _holds_map(group)
            else ()
        )
        waiting += reversed([each for name, each in members(group, h5py.Group) if name not in own])


def _read_map(group: h5py.Group) -> list[EbsdMap]:
    for path, read in _READERS.items():
        if member(group, path) is not None:
            return read(group)
    if not len(member(group, "EBSD/Data") or group["EBSD"]):
        raise Unfinished(
            "the scan holds no data; it may still be being written, or else export a .ctf or .ang"
        )
    raise Refusal(f"the scan has not been indexed, or holds its orientations in {_OTHER_LAYOUT}")
