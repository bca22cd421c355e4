"""One entry for every format."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from phasewatch.errors import NotAScan, Refusal, Unfinished
from phasewatch.files import MARK_WITHIN_BYTES, is_own
from phasewatch.io.discovery import EBSD_SUFFIXES, GENERAL_SUFFIXES, HDF5_SUFFIXES, why_unreadable
from phasewatch.io.ebsd.ang import read_ang
from phasewatch.io.ebsd.ctf import has_column_names, read_ctf
from phasewatch.io.ebsd.ebsd_map import EbsdMap
from phasewatch.io.ebsd.tables import is_grain_file, read_grain_file
from phasewatch.io.ebsd.text_rows import TextFile
from phasewatch.io.parts import Part, Scan
from phasewatch.io.sem.sem_image import IMAGE_SUFFIXES
from phasewatch.io.text import text_of

_ANG_KEY = re.compile(rb"(?i)#\s*(MaterialName|Symmetry|GRID:|TEM_PIXperUM|x-star|HEADER: Start)")
_TABLE_OF_POINTS = re.compile(rb"(?i)(?=.*\b(euler|phi)[ _]?1)(?=.*\bx).*\n\s*[-\d]")


def read_scan(path: Path | str) -> Scan:
    """Read the one map or image of a file, in the version that counts. Raises Refusal as parts_of does."""
    with parts_of(Path(path)) as parts:
        return main_part(parts).versions()[0]


def main_part(parts: list[Part]) -> Part:
    """Give a file's only map, or else its only image. Refuses a file of several."""
    if parts[0].name:
        raise Refusal(f"the file holds {len(parts)} scans; phasewatch.analyze_all gives each of them")
    return parts[0]


@contextmanager
def parts_of(path: Path) -> Iterator[list[Part]]:
    """Open an EBSD export or an SEM image, and list its scans. Either half of a .cpr and .crc pair will do.

    Raises Refusal, or its subclass Unfinished where the file may yet become usable.
    """
    suffix = path.suffix.lower()
    with ExitStack() as stack:
        with _refusing_os_errors():
            if path.exists() and not path.is_file():
                raise Refusal("this is not a regular file")
            file = stack.enter_context(path.open("rb"))
            if reason := why_unreadable(path):
                raise Refusal(reason)
            start = file.read(MARK_WITHIN_BYTES)
            if is_own(start):
                raise NotAScan(
                    "phasewatch wrote this file, so it is not a scan; use the microscope's own export"
                )
            if suffix in HDF5_SUFFIXES:
                from phasewatch.io.ebsd.hdf5.read import hdf5_readers

                _check_written(start, suffix)
                parts = [Part(*each) for each in stack.enter_context(hdf5_readers(file, start))]
            else:
                parts = [Part("", partial(_read_only_scan, path, suffix, file, start))]
        yield parts


@contextmanager
def _refusing_os_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refusal(f"the file cannot be read: {error.strerror or error}") from error


def _read_only_scan(path: Path, suffix: str, file: BinaryIO, start: bytes) -> list[Scan]:
    with _refusing_os_errors():
        if suffix in IMAGE_SUFFIXES:
            from phasewatch.io.sem.read import read_sem_image

            return [read_sem_image(path)]
        with np.errstate(all="ignore"):  # damaged numbers overflow on their way to being refused
            return [_read_map(path, suffix, file, start)]


def _read_map(path: Path, suffix: str, file: BinaryIO, start: bytes) -> EbsdMap:
    if suffix not in EBSD_SUFFIXES:
        raise NotAScan(f"this is not a known kind of scan; EBSD maps are read from {' '.join(EBSD_SUFFIXES)}")
    if suffix in (".cpr", ".crc"):
        from phasewatch.io.ebsd.crc import read_pair

        return read_pair(path)
    _check_written(start, suffix)
    if suffix == ".osc":
        from phasewatch.io.ebsd.osc import read_osc

        return read_osc(file)
    return _read_text(TextFile(file), suffix, start)


def _check_written(start: bytes, suffix: str) -> None:
    if not start.strip(b"\0"):
        problem = "the file holds only zeros" if start else "the file is empty"
        raise (NotAScan if suffix in GENERAL_SUFFIXES else Unfinished)(
            f"{problem}; it may still be being written"
        )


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
    if any(_TABLE_OF_POINTS.match(start, line.start()) for line in re.finditer(rb"(?m)^", start)):
        raise Refusal("this table of orientations has no column of phases; export a .ctf or .ang instead")
    if suffix in GENERAL_SUFFIXES:
        raise NotAScan("this text is neither an OIM grain file nor a Channel table")
    opening = text_of(text.head).lstrip()
    if opening and (
        "Channel Text File".startswith(opening)
        or (opening[0] == "#" and (len(opening) < 200 or len(text.head) < text.size))
    ):
        raise text.no_rows()
    raise Refusal(f"the file does not start with the header of a {suffix} export")
