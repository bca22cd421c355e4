"""The one map type that every EBSD reader returns."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from phasewatch.io.acquisition import NOT_STATED, Acquisition

UNINDEXED = 0
"""Phase value of a point that was measured and not solved."""
ABSENT = 255
"""Phase value of a grid cell that was never measured. It has no area."""

Laue = Literal["-1", "2/m", "mmm", "4/m", "4/mmm", "-3", "-3m", "6/m", "6/mmm", "m-3", "m-3m"]


@dataclass(frozen=True)
class Phase:
    """A crystal phase as the file declares it."""

    name: str
    laue: Laue
    lattice_angstrom: tuple[float, float, float] | None = None
    space_group: int | None = None
    formula: str = ""
    two_fold_axis: Literal["x", "y", "z"] | None = None
    """Where 2/m or -3m has its two-fold axis in the crystal frame. None: y for 2/m, x for -3m."""


@dataclass(frozen=True)
class EbsdMap:
    """Points on a grid, row 0 at the smallest y. All arrays are C-contiguous.

    On a hexagonal grid the odd rows lie half a step to the right of the even ones.
    """

    euler_rad: NDArray[np.float32]
    """(rows, columns, 3) Bunge angles, crystal to sample. Finite, but meaningful only where indexed."""
    phase: NDArray[np.uint8]
    """(rows, columns): UNINDEXED, ABSENT, or n for phases[n - 1]."""
    quality: NDArray[np.float32] | None
    """(rows, columns) band contrast or image quality in the file's own scale, finite; or None."""
    phases: tuple[Phase, ...]
    step_x_um: float
    step_y_um: float
    hexagonal: bool
    points: int
    """Rows of data in the file, without the holes that it leaves out and the cells that pad the grid."""
    stated_points: int | None = None
    """The size that the file promises, where it states one that fits its coordinates."""
    partial: bool = False
    """The scan stopped early, or the file is still being written."""
    filled_points: int = 0
    """Points that the file itself marks as filled in by the vendor's clean-up."""
    file_format: str = ""
    warnings: tuple[str, ...] = ()
    acquisition: Acquisition = NOT_STATED
    part: str = ""
    """The scan's name inside a file of several, else empty. Its raw and processed versions share it."""
    processed: bool = False
    """This is the version that the vendor's program has cleaned or indexed again."""
    superseded: bool = False
    """The same file holds another version of this scan, which should count in its place."""
    euler_to_map_deg: tuple[float, float, float] | None = None
    """Bunge angles of the frame that the file states. `frames.euler_to_map` gives the rotation."""

    @property
    def is_indexed(self) -> NDArray[np.bool_]:
        """(rows, columns)"""
        return (self.phase != UNINDEXED) & (self.phase != ABSENT)

    @property
    def indexed_points(self) -> int:
        return int(np.count_nonzero(self.phase) - np.count_nonzero(self.phase == ABSENT))

    @property
    def measured_points(self) -> int:
        return self.phase.size - int(np.count_nonzero(self.phase == ABSENT))

    @property
    def point_area_um2(self) -> float:
        return self.step_x_um * self.step_y_um
