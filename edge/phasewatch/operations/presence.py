"""Looking whether stored exports are still in their folders."""

from collections.abc import Collection
from pathlib import Path, PurePosixPath

from phasewatch.samples.stays import Stays
from phasewatch.store.filing_actions import Gone
from phasewatch.store.records import Place
from phasewatch.text import plain_text


def look_for_exports(stays: Stays, folder: Path, paths: Collection[Path] | None = None) -> Gone | None:
    """Find which of these stored exports, or of all in a watched folder, are gone or back, if any."""
    watched, known = plain_text(folder), stays.at_place
    if paths is None:
        places = [place for place in known if place.folder == watched]
    else:
        places = [Place(watched, plain_text(path.relative_to(folder))) for path in paths]
    gone, back = {}, []
    # A name that is not valid text is stored with escapes, and cannot be looked for.
    for place in (each for each in places if each in known and "\\x" not in each.path):
        was_there = known[place][-1].present
        if was_there and is_missing(folder / place.path):
            lost = [each for each in PurePosixPath(place.path).parents[:-1] if is_missing(folder / each)]
            gone[place.path] = str(lost[-1]) if lost else ""
        elif not was_there and size_bytes_of(folder / place.path) is not None:
            back.append(place.path)
    return Gone(watched, gone, tuple(back)) if (gone or back) and not is_missing(folder) else None


def is_missing(path: Path) -> bool:
    """Tell whether a path is surely not there. A share that fails to answer says nothing."""
    try:
        path.lstat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def size_bytes_of(path: Path) -> int | None:
    try:
        return path.stat().st_size
    except OSError:
        return None
