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
        self._refused = set(self._index.read("refused"))

    def is_handled(self, path: str, signature: str) -> bool:
        """A refused file is not, so each start tries it again: the program or its limits may be new."""
        return self._handled.get(path) == signature.encode()

    def note_handled(self, path: str, signature: str) -> None:
        self.forget([path] if path in self._refused else [])
        self._handled[path] = signature.encode()
        self._index.write("handled", [(path, self._handled[path])])

    def note_refused(self, path: str, shown_as: str, reason: str) -> None:
        self._refused.add(path)
        self._index.write("refused", [(path, msgspec.json.encode(Refused(shown_as, reason, time.time())))])

    def refused_below(self, folder: str) -> set[str]:
        return {path for path in self._refused if path.startswith(folder.rstrip("/") + "/")}

    def forget(self, paths: Iterable[str]) -> None:
        """These files are gone, or no longer refused."""
        refused = self._refused.intersection(paths)
        self._refused -= refused
        self._index.delete("refused", refused)


def refused_files(store: Store) -> list[Refused]:
    """Newest first."""
    entries = (msgspec.json.decode(entry, type=Refused) for entry in store.index.read("refused").values())
    return sorted(entries, key=lambda entry: -entry.time)
