"""Vendors' codes for crystal symmetry, and the crystal frames that their Euler angles assume."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from math import isfinite
from typing import Literal, get_args

from phasewatch.io.ebsd.ebsd_map import Laue, Phase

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
_SYMBOLS = {name: laue for laue, names in zip(_GROUPS, _POINT_GROUPS, strict=True) for name in names.split()}
_EDAX_MONOCLINIC: dict[str, Literal["x", "y", "z"]] = {"2": "z", "20": "y", "21": "x", "112": "z", "211": "x"}
_TWO_FOLD_ACROSS_A = (149, 151, 153, 157, 159, 162, 163)


@dataclass(frozen=True)
class UnknownSymmetry:
    """A declared phase that cannot be analysed. It is harmless while no point has it."""

    name: str
    code: str


def number_in(text: str | None) -> float | None:
    """A header's finite number, with a decimal point or comma."""
    try:
        value = float((text or "").replace(",", "."))
    except ValueError:
        return None
    return value if isfinite(value) else None


def declared_phase(
    name: str,
    code: str,
    lattice: Sequence[float | None],
    space_group: float | None = None,
    formula: str = "",
    *,
    edax: bool = False,
) -> Phase | UnknownSymmetry:
    """A phase from its Laue code or symbol, or else its space group. Lattice angles are in degrees."""
    code = code.strip().lower()
    group = int(space_group) if space_group and 1 <= space_group <= _LAST_SPACE_GROUPS[-1] else None
    laue = (EDAX_CODES if edax else OXFORD_CODES).get(int(number_in(code) or 0)) or _SYMBOLS.get(code)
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
    return Phase(name, laue, (a, b, c) if a and b and c else None, group, formula, axis)
