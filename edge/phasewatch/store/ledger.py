"""Which files have been dealt with, so that a restart does not read years of exports again."""

import time
from collections.abc import Iterable

import msgspec

from phasewatch.store.store import Store


class Refused(msgspec.Struct, frozen=True):
    file: str
    reason: str
    time: float


class Ledger:
    """Files by absolute path. A signature is any text that changes whenever the file does."""

    def __init__(self, store: Store) -> None:
        self._index = store.index
        self._handled = self._index.read("handled")
        self._refused = {path: _decoded(entry).reason for path, entry in self._index.read("refused").items()}

    def is_handled(self, path: str, signature: str) -> bool:
        """A refused file is not, so each start tries it again: the program or its limits may be new."""
        return self._handled.get(path) == signature.encode()

    def note_handled(self, path: str, signature: str) -> None:
        self.forget([path] if path in self._refused else [])
        self._handled[path] = signature.encode()
        self._index.write("handled", [(path, self._handled[path])])

    def note_refused(self, path: str, shown_as: str, reason: str) -> bool:
        """List a file as refused. Returns false if it already is, for the same reason."""
        if self._refused.get(path) == reason:
            return False
        self._refused[path] = reason
        self._index.write("refused", [(path, msgspec.json.encode(Refused(shown_as, reason, time.time())))])
        return True

    def knows_files_below(self, folder: str) -> bool:
        return any(path.startswith(folder.rstrip("/") + "/") for path in self._handled)

    def refused_below(self, folder: str) -> set[str]:
        return {path for path in self._refused if path.startswith(folder.rstrip("/") + "/")}

    def forget(self, paths: Iterable[str]) -> None:
        """These files are gone, or no longer refused."""
        refused = {path for path in paths if self._refused.pop(path, None) is not None}
        self._index.delete("refused", refused)


def refused_files(store: Store) -> list[Refused]:
    """List the refused files, newest first."""
    return sorted(map(_decoded, store.index.read("refused").values()), key=lambda entry: -entry.time)


def _decoded(entry: bytes) -> Refused:
    return msgspec.json.decode(entry, type=Refused)
