"""The store's folder: its version, and how a record gets into it."""

import os
import shutil
import threading
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

import msgspec

from edge.refusal import Refusal
from edge.scans.paths import is_scan
from edge.store.damage import Damage
from edge.store.disk import locked, move_in
from edge.store.groups import GROUP_FILE, group_json, write_attributes
from edge.store.index import Index

if TYPE_CHECKING:
    from edge.store.models import Models

VERSION = 1
VERSION_KEY = "phasewatch_store_version"

RecordKind = Literal["measurements", "labellings", "actions", "snapshots"]
GROUPS = (*get_args(RecordKind), "models", "training", "local")


class Unwritable(Refusal):
    """The disk is full or the store is read-only. That is no fault of the scan in hand."""

    def __init__(self, folder: Path, error: OSError) -> None:
        super().__init__(f"The store {folder} cannot be written: {error.strerror or error}.")


class Store:
    """A missing or empty folder reads as an empty store, and the first write creates it."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder).absolute()
        self.local = self.folder / "local"
        """What can be rebuilt or thrown away: the index, staging and the daemon's live state."""
        self.index = Index(self.local / "index.sqlite")
        self._staging = self.local / "staging"
        self._created = False
        self._thread = threading.local()
        try:
            self._check_version()
        except OSError as error:
            raise Refusal(f"The store {self.folder} cannot be read: {error.strerror}.") from error

    @property
    def models(self) -> "Models":
        from edge.store.models import Models

        return Models(self)

    def create(self) -> None:
        """Make whatever is missing of the folder. Any number of processes may do so at once."""
        if self._created:
            return
        try:
            self._staging.mkdir(parents=True, exist_ok=True)
            self._created = True
            for name in GROUPS:
                (self.folder / name).mkdir(exist_ok=True)
            for name in (*GROUPS, ""):
                if not (path := self.folder / name / GROUP_FILE).exists():
                    self.replace_file(path, group_json({} if name else {VERSION_KEY: VERSION}))
        except OSError as error:
            self._created = False
            raise Unwritable(self.folder, error) from error

    @contextmanager
    def lock(self) -> Iterator[None]:
        """The commit lock, for a write that depends on what is stored. A thread may take it again."""
        self.create()
        if getattr(self._thread, "has_lock", False):
            yield
            return
        with locked(self.folder):
            self._thread.has_lock = True
            try:
                yield
            finally:
                self._thread.has_lock = False

    @contextmanager
    def stage(self) -> Iterator[Path]:
        """A folder in which to build a record unseen. It is removed unless it is published."""
        self.create()
        staged = self._staging / uuid.uuid4().hex
        try:
            self._staging.mkdir(parents=True, exist_ok=True)
            with locked(self._staging, shared=True):
                staged.mkdir()
                yield staged
        except OSError as error:
            raise Unwritable(self.folder, error) from error
        finally:
            shutil.rmtree(staged, ignore_errors=True)

    def publish(self, staged: Path, kind: RecordKind, name: str, attributes: Mapping[str, Any]) -> None:
        """Turn a staged folder into a record, unless one of that name is there: records never change."""
        write_attributes(staged, attributes)
        with self.lock():
            if not (self.folder / kind / name).exists():
                move_in(staged, self.folder / kind / name)

    def replace_file(self, path: Path, content: bytes) -> None:
        with self.stage() as staged:
            (staged / path.name).write_bytes(content)
            move_in(staged / path.name, path)

    def names(self, kind: RecordKind) -> set[str]:
        """The folders are the truth about which records exist."""
        try:
            with os.scandir(self.folder / kind) as entries:
                return {entry.name for entry in entries if entry.is_dir() and entry.name[0] != "."}
        except FileNotFoundError:
            return set()
        except OSError as error:
            raise Refusal(f"{self.folder / kind} cannot be read: {error.strerror}.") from error

    def next_number(self, kind: RecordKind) -> int:
        """The caller holds the lock until that record is published."""
        return 1 + max((int(name) for name in self.names(kind) if name.isdecimal()), default=0)

    def clear_staging(self) -> None:
        """Remove what killed processes left behind, unless a living one is staging right now."""
        with suppress(OSError), locked(self._staging, wait=False):
            for leftover in self._staging.iterdir():
                shutil.rmtree(leftover, ignore_errors=True)

    def _check_version(self) -> None:
        root = self.folder / GROUP_FILE
        if not root.exists():
            if self.names("measurements") and not root.exists():  # a daemon may have just made both
                raise Damage(root, "it is missing")
            for entry in self.folder.glob("[!.]*"):
                if entry.name not in (*GROUPS, "lost+found") and (entry.is_dir() or is_scan(entry)):
                    raise Refusal(
                        f"{self.folder} is not a phasewatch store: it holds {entry.name}. "
                        "Give --store a folder of its own."
                    )
            return
        try:
            version = msgspec.json.decode(root.read_bytes())["attributes"].get(VERSION_KEY)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise Damage(root, error) from error
        if version is None:
            raise Refusal(f"{self.folder} is zarr data of another program, not a phasewatch store.")
        if version != VERSION:
            raise Refusal(
                f"The store {self.folder} has version {version}, and this phasewatch reads version "
                f"{VERSION}. Upgrade phasewatch."
            )


def numbered(number: int) -> str:
    """The name of an action or a snapshot."""
    return f"{number:08}"
