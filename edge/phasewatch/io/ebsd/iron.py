"""Which declared phases are iron.

The name or formula decides, since copper and nickel have austenite's lattice. Space group and lattice then
tell bcc from fcc.
"""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from phasewatch.io.ebsd.ebsd_map import Phase
from phasewatch.settings import Role, Settings

_BCC_NAME = r"(ferrit|martensit|bainit)(e|a|ic)?"
_FCC_NAME = r"austenit(e|a|ic)?"
_IRON = re.compile(rf"fe|iron|eisen|fer|ferro|hierro|steel|stahl|{_BCC_NAME}|{_FCC_NAME}")
_BCC = re.compile(rf"{_BCC_NAME}|bcc|bct|krz|alpha|α|delta|δ")
_FCC = re.compile(rf"{_FCC_NAME}|fcc|kfz|gamma|γ")
_OTHER_METAL = re.compile(
    r"ni|nickel|cu|copper|al|alumini?um|ti|titanium|co|cobalt|cr|chromium|mg|magnesium|zr|zirc\w*|zn|zinc|mn"
    r"|manganese|mo|molybdenum|nb|niobium|w|tungsten|niti|tini|nitinol|superalloy|inconel"
)
_COMPOUND = re.compile(r"\w+ide?|\w+ite|o|s|sigma|laves|chi")
_BCC_ANGSTROM, _FCC_ANGSTROM = (2.75, 3.1), (3.45, 3.72)
_BY_SPACE_GROUP: dict[int | None, Role] = {229: "bcc", 139: "bcc", 225: "fcc"}
_MAX_TETRAGONALITY = 1.1


def role_of(phase: Phase, chosen: Mapping[str, Role]) -> Role | None:
    """The user's choice, else what the declaration says, else None."""
    for name, role in chosen.items():
        if name.strip().casefold() == phase.name.strip().casefold():
            return role
    words = _words(phase.name) + _words(phase.formula)
    metals = [word for word in words if _IRON.fullmatch(word) or _OTHER_METAL.fullmatch(word)]
    if any(_COMPOUND.fullmatch(word) and word not in metals for word in words):
        return "other"
    if not metals:
        return None
    if _IRON.fullmatch(metals[0]):
        formula = phase.formula.casefold()
        names_another_metal = "fe" not in formula and any(map(_OTHER_METAL.fullmatch, _words(formula)))
        return "other" if names_another_metal else _iron_role(phase, words)
    # "Cr Fe Ni" may be a stainless steel or a nickel alloy.
    return None if any(map(_IRON.fullmatch, metals)) else "other"


def phases_with_role(phases: Sequence[Phase], settings: Settings, role: Role) -> NDArray[np.bool_]:
    """A look-up table by phase number. An unknown phase counts as other."""
    table = np.zeros(256, bool)
    table[1 : len(phases) + 1] = [(role_of(phase, settings.phases) or "other") == role for phase in phases]
    return table


def _words(text: str) -> list[str]:
    """Split at anything but letters, and within FerriteBCC or GammaFe; FeAl and NiTi stay whole."""
    parted = re.sub(r"(?<=[a-z]{3})(?=[A-Z])|(?<=Fe)(?=[BF]CC)|(?<=[αγδ])", " ", text)
    return re.findall(r"[^\W\d_]+", parted.casefold())


def _iron_role(phase: Phase, words: list[str]) -> Role | None:
    shortest, longest = (
        (min(phase.lattice_angstrom), max(phase.lattice_angstrom)) if phase.lattice_angstrom else (0, 0)
    )
    near_cubic = phase.laue in ("m-3m", "m-3", "4/mmm", "4/m") and longest <= _MAX_TETRAGONALITY * shortest
    if not near_cubic:
        return "other"
    if shortest > _FCC_ANGSTROM[1]:  # an oxide or an ordered phase under an iron's name
        return None
    if phase.space_group in _BY_SPACE_GROUP:
        return _BY_SPACE_GROUP[phase.space_group]
    if _BCC_ANGSTROM[0] <= shortest <= _BCC_ANGSTROM[1]:
        return "bcc"
    if shortest >= _FCC_ANGSTROM[0]:
        return "fcc"
    says_bcc, says_fcc = any(map(_BCC.fullmatch, words)), any(map(_FCC.fullmatch, words))
    return None if says_bcc == says_fcc else "bcc" if says_bcc else "fcc"
