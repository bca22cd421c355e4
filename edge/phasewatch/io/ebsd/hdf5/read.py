"""Opens an HDF5 file and tells whose layout it has."""

import os
import re
import struct
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import h5py

from phasewatch.errors import NotAScan, Refusal, Unfinished
from phasewatch.io.ebsd.ebsd_map import EbsdMap
from phasewatch.io.ebsd.hdf5.bruker import read_bruker
from phasewatch.io.ebsd.hdf5.datasets import member, opened, required, subgroups
from phasewatch.io.ebsd.hdf5.edax import read_edax
from phasewatch.io.ebsd.hdf5.oxford import read_oxford

_SIGNATURE = b"\x89HDF\r\n\x1a\n"
# By a dataset that only this vendor has, since not every exporter writes Manufacturer.
_READERS = {"Euler": read_oxford, "Phi1": read_edax, "phi1": read_bruker}
# h5py reports damage through all of these; some come from a group where a dataset should be.
_DAMAGE = (
    OSError,
    RuntimeError,
    KeyError,
    ValueError,
    OverflowError,
    TypeError,
    AttributeError,
    struct.error,
)


def read_hdf5(file: BinaryIO, start: bytes) -> EbsdMap:
    """Read an open file, of which start is the first bytes."""
    if _SIGNATURE not in start and not _SIGNATURE.startswith(start.rstrip(b"\0")):
        raise Refusal("this is not an HDF5 file")
    if _has_local_writer(file):
        raise Unfinished("another program still has the file open for writing")
    try:
        with opened(file) as root:
            return _read_scan(root)
    except _DAMAGE as error:
        raise Unfinished(f"the HDF5 file is cut short, damaged or still being written ({error})") from error


def _has_local_writer(file: BinaryIO) -> bool:
    """A writer's HDF5 library locks the file, and the kernel lists the locks of this machine's programs."""
    stat = os.fstat(file.fileno())
    inode = f"{os.major(stat.st_dev):02x}:{os.minor(stat.st_dev):02x}:{stat.st_ino}"
    with suppress(OSError):
        return bool(re.search(rf"WRITE +\S+ {inode} ", Path("/proc/locks").read_text()))
    return False


def _read_scan(file: h5py.File) -> EbsdMap:
    scans = {name: ebsd for name, group in subgroups(file) if (ebsd := member(group, "EBSD")) is not None}
    if not scans:
        raise NotAScan("this HDF5 file holds no EBSD map in Oxford's, EDAX's or Bruker's layout")
    if len(scans) > 1:
        raise Refusal(f"the file holds {len(scans)} scans or slices; export each on its own")
    (scan,) = scans.values()
    header, data = required(scan, "Header"), required(scan, "Data")
    for name, read in _READERS.items():
        if name in data:
            return read(header, data)
    raise Unfinished("the file holds no Euler angles; it has not been indexed, or is still being written")
