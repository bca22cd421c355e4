"""What a reader takes from a file beside its points."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from phasewatch.io.acquisition import NOT_STATED, Acquisition
from phasewatch.io.ebsd.ebsd_map import Phase
from phasewatch.io.ebsd.frames import Bunge
from phasewatch.io.ebsd.grid import StatedGrid
from phasewatch.io.ebsd.symmetry import UnknownSymmetry

DeclaredPhases = Mapping[int, Phase | UnknownSymmetry]


@dataclass(frozen=True)
class Header:
    file_format: str
    phases: DeclaredPhases
    """By the number that the header gives each."""
    grid: StatedGrid
    edax: bool = False
    """Phase number 0 means the only phase, where there is just one."""
    numbering: Literal["from 1", "from 0", "either", "should be from 1"] = "from 1"
    """How the rows count the phases. For the last two the rows decide; the last refuses "from 0"."""
    positions_are_cells: bool = False
    """The positions give only the order of the points, and the header gives the step."""
    warnings: tuple[str, ...] = ()
    acquisition: Acquisition = NOT_STATED
    euler_to_map_deg: Bunge | None = None
