"""The features of one map's regions."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from phasewatch.grains.feature_names import COLUMN

Rows = NDArray[np.intp] | slice


@dataclass(frozen=True, eq=False)
class Features:
    """By name, in their natural units. A feature that is not held reads as NaN."""

    names: tuple[str, ...]
    columns: NDArray[np.float32]
    """(len(names), regions), C-contiguous."""
    of_map: Mapping[str, float] = field(default_factory=dict)
    """Those that are the same for every region, each held once."""

    @classmethod
    def of_table(cls, table: NDArray[np.float32], names: Iterable[str] = COLUMN) -> Self:
        """Take a (regions, names) table."""
        return cls(tuple(names), np.ascontiguousarray(table.T))

    @classmethod
    def none(cls, regions: int) -> Self:
        return cls((), np.empty((0, regions), np.float32))

    @cached_property
    def places(self) -> dict[str, int]:
        """The row of each name in columns."""
        return {name: place for place, name in enumerate(self.names)}

    def __len__(self) -> int:
        return self.columns.shape[1]

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        if name in self.places:
            return self.columns[self.places[name]]
        return np.broadcast_to(np.float32(self.of_map.get(name, np.nan)), len(self))

    def of_rows(self, rows: NDArray[np.intp]) -> "Features":
        return Features(self.names, self.columns.take(rows, axis=1), self.of_map)

    def table(self, rows: Rows = slice(None)) -> NDArray[np.float32]:
        """Give (rows, FEATURE_NAMES), with each column contiguous."""
        return np.stack([self[name][rows] for name in COLUMN]).T
