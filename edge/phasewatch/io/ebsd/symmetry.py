"""Vendors' codes for crystal symmetry, and the crystal frames that their Euler angles assume."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from phasewatch.io.ebsd.ebsd_map import Laue, Phase
from phasewatch.io.text import number_in

_GROUPS: tuple[Laue, ...] = get_args(Laue)
OXFORD_CODES: dict[int, Laue] = dict(enumerate(_GROUPS, 1))
EDAX_CODES: dict[int, Laue] = dict(zip((1, 20, 22, 4, 42, 3, 32, 6, 62, 23, 43), _GROUPS, strict=True))
_LAST_SPACE_GROUPS = (2, 15, 74, 88, 142, 148, 167, 176, 194, 206, 230)
_POINT_GROUPS = (
    "-1",
    "2/m m 112 121 211",
    "mmm 222 mm2",
    "4/m -4",
    "4/mmm 422 4mm -42m",
    "-3",
    "-3m 3m -3m1 321",
    "6/m -6",
    "6/mmm 622 6mm -6m2",
    "m-3 m3",
    "m-3m m3m 432 -43m",
)
_EDAX_POINT_GROUPS = (2, 3, 3, 3, 4, 2, 3, 3, 4, 2, 3)
"""How many of EDAX's point group codes, which count from 100, belong to each Laue group in turn."""
_EDAX_ALL_CODES = EDAX_CODES | dict(
    enumerate((laue for laue, n in zip(_GROUPS, _EDAX_POINT_GROUPS, strict=True) for _ in range(n)), 100)
)
_SPACE_GROUPS = {"im-3m": 229, "fm-3m": 225, "pm-3m": 221, "i4/mmm": 139, "im3m": 229, "fm3m": 225}
"""Those that tell iron's crystals from their like."""
_PLACEHOLDER_LATTICES = ((1, 1, 1), (10, 10, 10))
_SYMBOLS = {name: laue for laue, names in zip(_GROUPS, _POINT_GROUPS, strict=True) for name in names.split()}
_EDAX_MONOCLINIC: dict[str, Literal["x", "y", "z"]] = {"2": "z", "20": "y", "21": "x", "112": "z", "211": "x"}
_TWO_FOLD_ACROSS_A = (149, 151, 153, 157, 159, 162, 163)


@dataclass(frozen=True)
class UnknownSymmetry:
    """A declared phase that cannot be analysed. It is harmless while no point has it."""

    name: str
    code: str


def declared_phase(
    name: str,
    code: str,
    lattice: Sequence[float | None],
    space_group: float | None = None,
    formula: str = "",
    *,
    edax: bool = False,
) -> Phase | UnknownSymmetry:
    """Declare a phase by a code or symbol of its symmetry, or else by its space group's number.

    lattice holds a, b and c in Å, then the three angles in degrees.
    """
    code = re.sub(r"#sub\d|\s", "", code.lower().replace("#ovl", "-"))  # Bruker's markup for bars and screws
    group = int(space_group) if space_group and 1 <= space_group <= _LAST_SPACE_GROUPS[-1] else None
    laue = (_EDAX_ALL_CODES if edax else OXFORD_CODES).get(int(number_in(code) or 0)) or _SYMBOLS.get(code)
    if laue is None and not group:
        group, laue = _SPACE_GROUPS.get(code), _SYMBOLS.get(_point_group_of(code))
    if edax and code in _EDAX_MONOCLINIC:
        laue = "2/m"
    if laue is None and group:
        laue = _GROUPS[bisect_left(_LAST_SPACE_GROUPS, group)]
    if laue is None:
        return UnknownSymmetry(name, code)
    a, b, c, *angles = [*lattice, *[None] * 6][:6]
    axis: Literal["x", "y", "z"] | None = None
    if laue == "2/m":
        oblique = [abs((angle or 90) - 90) > 0.01 for angle in angles]
        unique = ("x", "y", "z")[oblique.index(True)] if sum(oblique) == 1 else None
        axis = unique or (_EDAX_MONOCLINIC.get(code) if edax else None)  # type: ignore[assignment]
    elif laue == "-3m":
        # EDAX lays x along a; Oxford and Bruker lay it along a*, 30 degrees away.
        axis = "x" if edax != (group in _TWO_FOLD_ACROSS_A) else "y"
    return Phase(name, laue, _lattice_angstrom(a, b, c), group, formula, axis)


def _point_group_of(space_group_symbol: str) -> str:
    """Drop the centring letter and the screws, and turn glides into mirrors."""
    return re.sub("[a-en]", "m", re.sub(r"_\d|(?<=[2346])[1-5](?=/)", "", space_group_symbol[1:]))


def _lattice_angstrom(a: float | None, b: float | None, c: float | None) -> tuple[float, float, float] | None:
    """Converters write a made-up cube where they know no lattice, and some write nanometres."""
    if not (a and b and c) or (a, b, c) in _PLACEHOLDER_LATTICES:
        return None
    return (round(10 * a, 5), round(10 * b, 5), round(10 * c, 5)) if min(a, b, c) < 1.5 else (a, b, c)
