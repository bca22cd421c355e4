"""Numbered reports: what each was made from, and the page as it was."""

from typing import Any

import msgspec

from phasewatch.errors import Refusal
from phasewatch.store.groups import read_attribute
from phasewatch.store.store import Store, numbered


class Snapshot(msgspec.Struct, frozen=True):
    number: int
    time: float
    sample: str


def list_snapshots(store: Store, sample: str | None = None) -> list[Snapshot]:
    """Oldest first."""
    folders = (store.folder / "snapshots" / name for name in sorted(store.names("snapshots")))
    snapshots = (read_attribute(folder, "record", Snapshot) for folder in folders)
    return [snapshot for snapshot in snapshots if sample in (None, snapshot.sample)]


def load_snapshot(store: Store, number: int) -> tuple[Snapshot, dict[str, Any], str]:
    """The snapshot, its data and its page."""
    from phasewatch.store.arrays import read_arrays

    folder = store.folder / "snapshots" / numbered(number)
    if not folder.exists():
        raise Refusal(f"The store holds no report number {number}.")
    return (
        read_attribute(folder, "record", Snapshot),
        read_attribute(folder, "data", dict[str, Any]),
        read_arrays(folder)["html"].tobytes().decode(),
    )
