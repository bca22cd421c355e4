"""Opens an HDF5 file and tells whose layout it has."""

import fcntl
import struct
from contextlib import suppress
from pathlib import Path

import h5py

from phasewatch.errors import NotAScan, Refusal, Unfinished
from phasewatch.io.ebsd.ebsd_map import EbsdMap
from phasewatch.io.ebsd.hdf5.bruker import read_bruker
from phasewatch.io.ebsd.hdf5.datasets import member, required, subgroups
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


def read_hdf5(path: Path, start: bytes) -> EbsdMap:
    if _SIGNATURE not in start and not _SIGNATURE.startswith(start.rstrip(b"\0")):
        raise Refusal("this is not an HDF5 file")
    _check_closed(path)
    try:
        # Without a lock, so that reading never makes the microscope's own write fail.
        with h5py.File(path, "r", locking=False) as file:
            return _read_scan(file)
    except _DAMAGE as error:
        raise Unfinished(f"the HDF5 file is cut short, damaged or still being written ({error})") from error


def _check_closed(path: Path) -> None:
    """The HDF5 library locks a file while it has it open for writing. Some shares cannot lock at all."""
    with path.open("rb") as file, suppress(OSError):
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Unfinished("another program still has the file open for writing") from None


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
