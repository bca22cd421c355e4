"""Recording which folders are watched, and which stored exports are gone from them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from phasewatch.operations.presence import is_missing, look_for_exports, size_bytes_of
from phasewatch.operations.sample_models import SampleModels
from phasewatch.samples.stays import Stay
from phasewatch.store.filing_actions import Gone, Watch
from phasewatch.text import plain_text

FILES_COMPARED = 50


def note_watched(sample_models: SampleModels, folders: Sequence[Path], only: bool = True) -> None:
    """Record that these folders are watched: instead of the former ones, or else beside them."""
    filing = sample_models.reader.journal().filing
    watched = tuple(sorted({*map(plain_text, folders), *(() if only else filing.watched.folders)}))
    exports: dict[str, list[Stay]] = defaultdict(list)
    for place, stays in filing.stays.at_place.items():
        exports[place.folder].append(stays[-1])
    successors = {}
    for old in exports.keys() - {*watched, *filing.watched.successors}:
        fresh = [folder for folder in watched if folder not in exports]
        if successor := _successor(old, exports[old], watched, fresh):
            successors[old] = successor
    if watched != filing.watched.folders or successors:
        sample_models.regroup(Watch(watched, successors))
    for old in successors:
        paths = {stay.place.path: "" for stay in exports[old] if stay.present}
        if paths and is_missing(Path(old)):
            sample_models.regroup(Gone(old, paths))


def note_places(sample_models: SampleModels, folder: Path, paths: Collection[Path] | None) -> bool:
    """Record which of these stored exports, or of all in the folder, are gone or back, and tell if any."""
    if gone := look_for_exports(sample_models.reader.journal().filing.stays, folder, paths):
        sample_models.regroup(gone)
    return gone is not None


def _successor(old: str, exports: list[Stay], watched: Sequence[str], fresh: list[str]) -> str | None:
    """Find the watched folder that is a copy of an old one, or else a new folder if the old one is gone."""
    present = [stay for stay in exports if stay.present]
    some = present[:: 1 + len(present) // FILES_COMPARED]

    def copies(folder: str) -> int:
        files = ((Path(folder, stay.place.path), stay.record.source.files[0].size_bytes) for stay in some)
        return sum(size_bytes_of(path) == size_bytes for path, size_bytes in files)

    def holds_it(folder: str) -> bool:
        return Path(old).is_relative_to(folder) or Path(folder).is_relative_to(old)

    others = [folder for folder in watched if not holds_it(folder)]
    best = max(others, key=copies, default=None)
    if best and 2 * copies(best) > len(some):
        return best
    fresh = [folder for folder in fresh if not holds_it(folder)]
    if fresh and is_missing(Path(old)):
        return max(fresh, key=lambda folder: (copies(folder), Path(folder).name == Path(old).name))
    return None
