"""One entry for every format."""

import re
from pathlib import Path
from typing import BinaryIO

import numpy as np

from phasewatch.errors import NotAScan, Refusal, Unfinished
from phasewatch.io.discovery import EBSD_SUFFIXES, GENERAL_SUFFIXES, HDF5_SUFFIXES
from phasewatch.io.ebsd.ang import read_ang
from phasewatch.io.ebsd.ctf import has_column_names, read_ctf
from phasewatch.io.ebsd.ebsd_map import EbsdMap
from phasewatch.io.ebsd.tables import is_grain_file, read_grain_file
from phasewatch.io.ebsd.text_rows import TextFile, no_rows_yet
from phasewatch.io.sem.sem_image import IMAGE_SUFFIXES, SemImage
from phasewatch.io.text import text_of

_ANG_KEY = re.compile(rb"(?i)#\s*(MaterialName|Symmetry|GRID:|TEM_PIXperUM|x-star|HEADER: Start)")
_FIRST_BYTES = 4096


def read_scan(path: Path | str) -> EbsdMap | SemImage:
    """Read an EBSD export or an SEM image; either half of a .cpr and .crc pair will do.

    Raises Refusal, or its subclass Unfinished where the file may yet become usable.
    """
    path = Path(path)
    suffix = path.suffix.lower()
    try:
        if path.exists() and not path.is_file():
            raise Refusal("this is not a regular file")
        if suffix in IMAGE_SUFFIXES:
            from phasewatch.io.sem.read import read_sem_image

            return read_sem_image(path)
        # Damaged numbers overflow on their way to being refused.
        with path.open("rb") as file, np.errstate(all="ignore"):
            return _read_map(path, suffix, file)
    except OSError as error:
        raise Refusal(f"the file cannot be read: {error.strerror or error}") from error


def _read_map(path: Path, suffix: str, file: BinaryIO) -> EbsdMap:
    if suffix not in EBSD_SUFFIXES:
        raise NotAScan(f"this is not a known kind of scan; EBSD maps are read from {' '.join(EBSD_SUFFIXES)}")
    if suffix in (".cpr", ".crc"):
        from phasewatch.io.ebsd.crc import read_pair

        return read_pair(path)
    start = file.read(_FIRST_BYTES)
    if not start.strip(b"\0"):
        problem = "the file holds only zeros" if start else "the file is empty"
        raise (NotAScan if suffix in GENERAL_SUFFIXES else Unfinished)(
            f"{problem}; it may still be being written"
        )
    if suffix in HDF5_SUFFIXES:
        from phasewatch.io.ebsd.hdf5.read import read_hdf5

        return read_hdf5(file, start)
    if suffix == ".osc":
        from phasewatch.io.ebsd.osc import read_osc

        return read_osc(file)
    return _read_text(TextFile(file), suffix, start)


def _read_text(text: TextFile, suffix: str, start: bytes) -> EbsdMap:
    """The content decides, since text exports are often saved under another extension."""
    if is_grain_file(text):
        return read_grain_file(text)
    if b"channel text file" in start.lower() or has_column_names(text):
        return read_ctf(text)
    if _ANG_KEY.search(text.head):
        return read_ang(text)
    if re.search(rb"E\0u\0l\0e\0r|M\0a\0t\0e\0r\0i\0a\0l\0N|p\0h\0i\x001", start):
        raise Refusal("the text is saved as UTF-16; save it as UTF-8 or ANSI")
    if suffix in GENERAL_SUFFIXES:
        raise NotAScan("this text is neither an OIM grain file nor a Channel table")
    opening = text_of(text.head).lstrip()
    if opening and ("Channel Text File".startswith(opening) or (opening[0] == "#" and len(opening) < 200)):
        raise no_rows_yet()
    raise Refusal(f"the file does not start with the header of a {suffix} export")
