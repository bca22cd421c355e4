"""From a file to a result, if the file is ready. It needs no store, so it also runs on Dask's workers."""

import hashlib
import logging
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from phasewatch.analysis import SemAnalysis, analyze_file
from phasewatch.constituents.labeler import Labeler
from phasewatch.daemon.jobs import Changed, Declined, Done, Export, NotYet, ReadScan
from phasewatch.daemon.listing import look_at
from phasewatch.errors import NotAScan, Refusal, Unfinished
from phasewatch.io.discovery import HDF5_SUFFIXES, companions
from phasewatch.io.ebsd.ebsd_map import EbsdMap
from phasewatch.io.sem.sem_image import SemImage
from phasewatch.operations.commit import ImageResult, MapResult
from phasewatch.settings import Settings
from phasewatch.store.fingerprint import fingerprint
from phasewatch.store.records import Source, SourceFile
from phasewatch.text import plain_text

LARGEST_HASHED_HDF5_BYTES = 256 << 20
"""Beyond this it is mostly patterns, and may run to hundreds of gigabytes."""
ZERO_TAIL_BYTES = 512

log = logging.getLogger(__name__)


Finding = MapResult | ImageResult | Done | Changed | NotYet | Declined


def run_scan_job(job: ReadScan, labeler: Labeler, settings: Settings) -> Finding:
    if changed := change_of(job.export):
        return changed
    try:
        return _analyze(job, labeler, settings)
    except Exception as error:
        return change_of(job.export) or _outcome_of(job, error)


def change_of(export: Export) -> Changed | None:
    now = look_at(export.folder, export.path)
    return None if now and now.signature == export.signature else Changed(now)


def _analyze(job: ReadScan, labeler: Labeler, settings: Settings) -> Finding:
    hashing: list[Future[Source | Changed]] = []
    with ThreadPoolExecutor(1) as pool:

        def on_read(scan: EbsdMap | SemImage) -> None:
            if not job.quiet and (why := _may_grow(scan, job.export.path)):
                raise Unfinished(why)
            hashing.append(pool.submit(_source, job.export))

        analysis = analyze_file(job.export.path, labeler, settings, on_read=on_read)
    if isinstance(source := hashing[0].result(), Changed):
        return source
    if isinstance(analysis, SemAnalysis):
        return ImageResult(source, analysis.micrograph, analysis.seconds)
    return MapResult(source, analysis, fingerprint(analysis.measurement.scan))


def _may_grow(scan: EbsdMap | SemImage, path: Path) -> str | None:
    if isinstance(scan, EbsdMap) and scan.partial:
        return "it is still being written"
    if isinstance(scan, EbsdMap) and scan.stated_points is None:
        return "it states no size, so it may still grow"
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - ZERO_TAIL_BYTES))
        return None if any(file.read()) else "it ends in zeros, so it may still be being copied"


def _source(export: Export) -> Source | Changed:
    """The hashes belong to what was read only if the files have not changed in between."""
    files = []
    for path in (export.path, *companions(export.path)):
        size_bytes, sha256 = path.stat().st_size, None
        if size_bytes <= LARGEST_HASHED_HDF5_BYTES or path.suffix.lower() not in HDF5_SUFFIXES:
            with path.open("rb") as file:
                sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        files.append(SourceFile(plain_text(path.name), size_bytes, sha256))
    return change_of(export) or Source(export.place, tuple(files))


def _outcome_of(job: ReadScan, error: Exception) -> Done | NotYet | Declined:
    reason = plain_text(error)
    if isinstance(error, NotAScan):
        return Done()
    if isinstance(error, Unfinished):
        return Declined(reason, may_pass=True) if job.quiet else NotYet(reason)
    if isinstance(error, Refusal | OSError):
        return Declined(reason, may_pass=isinstance(error.__cause__ or error, OSError))
    if isinstance(error, MemoryError):
        return Declined("there was not enough memory to analyse it")
    log.error("The analysis of %s failed.", job.export.path, exc_info=error)
    return Declined(f"the analysis failed ({type(error).__name__}: {reason}); please report this")
