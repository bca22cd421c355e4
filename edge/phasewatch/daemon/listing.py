"""Looking through a folder for the scans and sheets that have changed since the last look."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from phasewatch.config import Config
from phasewatch.daemon.jobs import Export
from phasewatch.daemon.retries import Retries
from phasewatch.io.discovery import SCAN_SUFFIXES, companions, files_below, is_scan, main_file
from phasewatch.reports.pages.folder import PAGES_FOLDER
from phasewatch.sheet.read import SHEET_SUFFIXES
from phasewatch.text import plain_text

COMPANION_SUFFIXES = (".cpr", ".crc", ".txt", ".hdr")
SHEET_NAMES = tuple(f"samples{suffix}" for suffix in SHEET_SUFFIXES)
ENDINGS = (*SCAN_SUFFIXES, *COMPANION_SUFFIXES, *SHEET_NAMES)


@dataclass
class Changes:
    subject: Path
    """The folder, or the sheet, that was looked at."""
    whole: bool
    """This is all that is there: the first look, or the first since the folder came back."""
    changed: list[Export] = field(default_factory=list)
    gone: list[Path] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    is_reachable: bool = False
    """The folder itself is there, so a file that is not found in it is really gone."""


def is_sheet(path: Path) -> bool:
    """Tell whether a file has the name by which a sample sheet is found."""
    return path.name.lower() in SHEET_NAMES


def left_out(store_folder: Path, config: Config) -> list[Path]:
    """List the folders that a look does not enter: our own, and those that are watched by themselves."""
    return [store_folder, *config.folders, *([config.publish / PAGES_FOLDER] if config.publish else [])]


def look_at(folder: Path, path: Path) -> Export | None:
    """Give a file's present state with that of its companions, or None if it is gone."""
    # The change time is part of it because a copy can keep both the size and the modification time.
    try:
        stats = [file.stat() for file in (path, *companions(path))]
    except OSError:
        return None
    signature = " ".join(f"{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}" for stat in stats)
    return Export(folder, path, signature, max(stat.st_ctime for stat in stats))


class Listing:
    def __init__(
        self,
        folder: Path,
        leave_out: Collection[Path] = (),
        retries: Retries | None = None,
        had_files: bool = False,
    ) -> None:
        """Without retries, what cannot be read is tried at every look. had_files is from an earlier run."""
        self.folder = self.subject = folder
        self._retries, self._had_files = retries, had_files
        self._identity: tuple[int, int] | None = None
        self._leave_out = {str(path) for path in leave_out}
        self._stamps: dict[str, int] = {}

    @property
    def is_unreadable(self) -> bool:
        """Whether the folder itself failed at the last look."""
        return bool(self._retries and self._retries.has_failed(str(self.subject)))

    def changes(self) -> Changes:
        """Look through the folder, and give what differs from the last look."""
        changes = Changes(self.subject, whole=not self._stamps)
        before, self._stamps = self._stamps, self._look(changes)
        if before == self._stamps:
            return changes
        touched = {name for name, stamp in self._stamps.items() if before.get(name) != stamp}
        touched |= before.keys() - self._stamps.keys()
        for name in sorted(touched | self._relatives(touched)):
            path = Path(name)
            if not self._is_wanted(path):
                continue
            if name not in self._stamps or main_file(path) != path:
                changes.gone.append(path)
            elif export := look_at(self.folder, path):
                changes.changed.append(export)
            else:
                self._stamps[name] = 0  # differs at the next look, whether it is back or gone
        return changes

    def _is_wanted(self, path: Path) -> bool:
        return is_scan(path) or is_sheet(path)

    def _relatives(self, touched: set[str]) -> set[str]:
        """Files that a touched one may be the other half or the sidecar of, and sheets that it may rival."""
        stems = {_stem(name) for name in touched if name.lower().endswith(COMPANION_SUFFIXES)}
        stems |= {stem.rpartition("-")[0] for stem in stems}  # Tescan describes a.tif in a-tif.hdr
        sheets = SHEET_NAMES if any(name.lower().endswith(SHEET_NAMES) for name in touched) else ()
        if not stems and not sheets:
            return set()
        return {name for name in self._stamps if _stem(name) in stems or name.lower().endswith(sheets)}

    def _look(self, changes: Changes) -> dict[str, int]:
        """A stamp for each file, which changes whenever the file does."""
        resting, problems = self._retries.resting() if self._retries else {}, dict[str, str]()
        stamps = {} if str(self.subject) in resting else self._walk(problems, resting)
        if self._retries:
            self._retries.note(problems, resting)
        changes.problems += sorted((resting | problems).values())
        changes.is_reachable = str(self.subject) not in resting | problems
        if not changes.problems:
            self._check_not_emptied(changes, bool(stamps))
        return stamps

    def _walk(self, problems: dict[str, str], resting: Collection[str]) -> dict[str, int]:
        stamps: dict[str, int] = {}
        unreadable: list[OSError] = []
        for entry in files_below(self.folder, ENDINGS, unreadable.append, {*self._leave_out, *resting}):
            with suppress(OSError):  # gone since it was listed
                stat = entry.stat()
                stamps[entry.path] = hash((stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
        for error in unreadable:
            problems[error.filename] = (
                f"The folder {plain_text(error.filename)} cannot be read: {error.strerror}."
            )
        return stamps

    def _check_not_emptied(self, changes: Changes, has_files: bool) -> None:
        """Where a share is not mounted, its mount point is an empty folder."""
        with suppress(OSError):
            stat = self.folder.stat()
            if has_files:
                self._had_files, self._identity = True, (stat.st_dev, stat.st_ino)
            elif self._had_files and not any(each.name[0] != "." for each in self.folder.iterdir()):
                changes.is_reachable = self._identity == (stat.st_dev, stat.st_ino)
                changes.problems.append(
                    f"The folder {plain_text(self.folder)} held scans and is now empty. "
                    "If it is on a share, check that the share is mounted."
                )


class SheetListing(Listing):
    """The one sheet that the user has named."""

    def __init__(self, sheet: Path, retries: Retries | None = None) -> None:
        super().__init__(sheet.parent, retries=retries)
        self.subject = sheet

    def _is_wanted(self, path: Path) -> bool:
        return True

    def _walk(self, problems: dict[str, str], resting: Collection[str]) -> dict[str, int]:
        if export := look_at(self.folder, self.subject):
            return {str(self.subject): hash(export.signature)}
        problems[str(self.subject)] = f"The sample sheet {plain_text(self.subject)} cannot be found."
        return {}


def _stem(name: str) -> str:
    return name.rpartition(".")[0].casefold()
