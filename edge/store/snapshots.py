"""Numbered reports: what each was made from, and the page as it was."""

import time
from collections.abc import Callable
from typing import Any

import msgspec
import numpy as np

from edge.refusal import Refusal
from edge.store.groups import read_attribute
from edge.store.store import Store, numbered


class Snapshot(msgspec.Struct, frozen=True):
    number: int
    time: float
    sample: str


def save_snapshot(
    store: Store, sample: str, data: dict[str, Any], render: Callable[[int, float], str]
) -> Snapshot:
    """render(number, time) gives the page. It runs under the commit lock, so it should be quick."""
    from edge.store.arrays import write_arrays

    with store.stage() as staged, store.lock():
        snapshot = Snapshot(store.next_number("snapshots"), time.time(), sample)
        html = np.frombuffer(render(snapshot.number, snapshot.time).encode(), np.uint8)
        attributes = {"record": snapshot, "data": data, "arrays": write_arrays(staged, {"html": html})}
        store.publish(staged, "snapshots", numbered(snapshot.number), attributes)
    return snapshot


def list_snapshots(store: Store, sample: str | None = None) -> list[Snapshot]:
    """Oldest first."""
    folders = (store.folder / "snapshots" / name for name in sorted(store.names("snapshots")))
    snapshots = (read_attribute(folder, "record", Snapshot) for folder in folders)
    return [snapshot for snapshot in snapshots if sample in (None, snapshot.sample)]


def load_snapshot(store: Store, number: int) -> tuple[Snapshot, dict[str, Any], str]:
    """The snapshot, its data and its page."""
    from edge.store.arrays import read_arrays

    folder = store.folder / "snapshots" / numbered(number)
    if not folder.exists():
        raise Refusal(f"The store holds no report number {number}.")
    return (
        read_attribute(folder, "record", Snapshot),
        read_attribute(folder, "data", dict[str, Any]),
        read_arrays(folder)["html"].tobytes().decode(),
    )
