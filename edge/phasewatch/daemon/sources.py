"""Hashing an export's files, beside other work."""

import hashlib
from concurrent.futures import Future, ThreadPoolExecutor

from phasewatch.daemon.jobs import Export
from phasewatch.io.discovery import HDF5_SUFFIXES, companions
from phasewatch.store.records import Source, SourceFile
from phasewatch.text import plain_text

LARGEST_HASHED_HDF5_BYTES = 256 << 20
"""Beyond this it is mostly patterns, and may run to hundreds of gigabytes."""


def _source(export: Export) -> Source:
    files = []
    for path in (export.path, *companions(export.path)):
        size_bytes, sha256 = path.stat().st_size, None
        if size_bytes <= LARGEST_HASHED_HDF5_BYTES or path.suffix.lower() not in HDF5_SUFFIXES:
            with path.open("rb") as file:
                sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        files.append(SourceFile(plain_text(path.name), size_bytes, sha256))
    return Source(export.place, tuple(files))


class Sources:
    def __init__(self) -> None:
        self._ahead: dict[Export, Future[Source]] = {}

    def of(self, export: Export) -> Future[Source]:
        """Begin to hash an export, unless that was begun ahead."""
        if begun := self._ahead.pop(export, None):
            return begun
        pool = ThreadPoolExecutor(1)  # its own, so that a share that hangs holds up no other file
        hashing = pool.submit(_source, export)
        pool.shutdown(wait=False)
        return hashing

    def begin_ahead(self, export: Export | None) -> None:
        """Hash the export that is likely to come next, while a commit leaves a core idle."""
        self._ahead = {export: self.of(export)} if export else {}
