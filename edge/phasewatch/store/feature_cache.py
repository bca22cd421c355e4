"""The feature tables of the large maps that were last needed for teaching, so that each is made only once."""

import os
import uuid
from contextlib import suppress
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from phasewatch.grains.feature_names import COLUMN, FEATURE_VERSION
from phasewatch.store.disk import share_like
from phasewatch.store.store import Store

MOST_TABLES = 40


def kept_features(store: Store, measurement_id: str) -> NDArray[np.float32] | None:
    """Give a map's (grains, features) table, if it is kept and whole."""
    for path in (store.local / "features").glob(f"{measurement_id}-{FEATURE_VERSION}-*"):
        with suppress(OSError, ValueError):
            columns = np.fromfile(path, np.float32).reshape(len(COLUMN), -1)
            if path.name.endswith(f"-{crc32(columns.data)}"):
                with suppress(OSError):
                    os.utime(path)
                return columns.T
    return None


def keep_features(store: Store, measurement_id: str, features: NDArray[np.float32]) -> None:
    """Keep a (grains, features) table. A store that cannot be written to is only slower."""
    folder, columns = store.local / "features", np.ascontiguousarray(features.T)
    with suppress(OSError):
        if not folder.exists():
            folder.mkdir()
            share_like(store.local, folder)
        columns.tofile(draft := folder / uuid.uuid4().hex)
        share_like(folder, draft)
        draft.replace(folder / f"{measurement_id}-{FEATURE_VERSION}-{crc32(columns.data)}")
        for old in sorted(folder.iterdir(), key=lambda each: each.stat().st_mtime)[:-MOST_TABLES]:
            old.unlink()


def forget_features(store: Store, measurement_id: str) -> None:
    for path in (store.local / "features").glob(f"{measurement_id}-*"):
        path.unlink(missing_ok=True)
