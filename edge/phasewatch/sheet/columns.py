"""The sample sheet's columns, and the headings and units by which people name them."""

import difflib
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from phasewatch.constituents.names import CONSTITUENTS
from phasewatch.errors import Refusal

Unit = tuple[float, float]
"""Factor and offset that give the column's own unit."""
SAME: Unit = (1.0, 0.0)


@dataclass(frozen=True, eq=False)
class SheetColumn:
    key: str
    field: str
    """Of Specimen or SampleRow."""
    entry: str | None
    """The key within that field, if it is a table."""
    units: dict[str, Unit]
    low: float
    high: float

    @property
    def unit_name(self) -> str:
        name = next(iter(self.units))
        return {"pct": "%", "wtpct": "wt%", "c": "°C", "um": "µm", "mpa": "MPa", "n": "N"}.get(name, name)


def _units(*groups: tuple[str, float] | tuple[str, float, float]) -> dict[str, Unit]:
    return {name: (group[1], sum(group[2:])) for group in groups for name in str(group[0]).split()}


_WEIGHT = _units(
    ("wtpct pct percent wt pctwt wtpercent weightpct masspct pctmass mass gewpct mapct pctww", 1),
    ("ppm wtppm ppmw", 1e-4),
)
_SHARE = _units(("pct percent volpct areapct vol", 1), ("fraction frac", 100))
_DEGREES = _units(("c degc oc celsius", 1), ("k kelvin", 1, -273.15), ("f degf", 5 / 9, -160 / 9))
_MINUTES = _units(("min mins minutes", 1), ("s sec secs seconds", 1 / 60), ("h hr hrs hour hours", 60))
_MICRONS = _units(("um micron microns umpx umperpx", 1), ("nm nmpx nmperpx", 1e-3), ("mm", 1e3))
_PRESSURE = _units(("mpa nmm2", 1), ("gpa", 1e3), ("ksi", 6.894757))

_ELEMENTS = (
    "C carbon,Mn manganese,Si silicon,Cr chromium,Ni nickel,Mo molybdenum,V vanadium,Co cobalt,"
    "Al aluminium aluminum altot alsol,W tungsten,Cu copper,Nb niobium,Ti titanium,B boron,N nitrogen,"
    "P phosphorus,S sulfur sulphur,Sn,As,Sb,Pb,Zn,Zr,Ta,Ca,Mg,Ce"
)
_ANNEAL = "anneal annealing intercriticalanneal intercriticalannealing ia austenitising austenitizing"
_SPELLINGS = {"min": "min minimum", "max": "max maximum", "measured": "measured meas"}

COLUMNS: dict[str, SheetColumn] = {}
_BY_NAME: dict[str, list[SheetColumn]] = {}


def _add(column: SheetColumn, names: str) -> None:
    COLUMNS[column.key] = column
    for name in {"".join(words(column.key)), *names.split()}:
        _BY_NAME.setdefault(name, []).append(column)


def _add_number(key: str, units: dict[str, Unit], low: float, high: float, names: str) -> None:
    _add(SheetColumn(key, key, None, units, low, high), names)


def _joined(first: str, second: str) -> str:
    """Each pair of words, in both orders."""
    return " ".join(f"{a}{b} {b}{a}" for a in first.split() for b in second.split())


def words(text: str) -> list[str]:
    text = unicodedata.normalize("NFKC", text).lower()
    for sign, word in (("μ", "u"), ("σ", " sigma "), ("γ", " gamma "), ("%", " pct ")):
        text = text.replace(sign, word)
    return re.findall(r"[^\W_]+", text)


for _names in _ELEMENTS.split(","):
    _symbol, _names = _names.split()[0], _names.lower()
    _most = {"C": 7, "N": 5, "B": 4, "P": 2, "S": 2}.get(_symbol, 100)
    _add(
        SheetColumn(_symbol, "composition", _symbol, _WEIGHT, 0, _most),
        f"{_names} {_joined(_names, 'content')}",
    )
    _add(
        SheetColumn(f"austenite_{_symbol}", "austenite_composition", _symbol, _WEIGHT, 0, _most),
        _joined(_names, "austenite gamma inaustenite"),
    )
_add_number("austenite_percent", _SHARE, 1, 100, "austenitefraction austeniteatanneal annealaustenite")
_add_number("anneal_c", _DEGREES, 100, 1500, f"{_ANNEAL} {_joined(_ANNEAL, 't temp temperature')}")
_add_number(
    "anneal_min", _MINUTES, 0, 1e6, f"{_ANNEAL} {_joined(_ANNEAL, 'time duration')} holdtime holdingtime"
)
_add_number("grain_um", _MICRONS, 0.01, 5000, "grain grainsize austenitegrainsize austenitesize islandsize")
_add_number("um_per_px", _MICRONS, 1e-4, 1000, "umpx umperpixel umpixel pixelsize")
_add_number("stress_mpa", _PRESSURE, -5000, 5000, "stress appliedstress")
_add_number("load_n", _units(("n", 1), ("kn", 1e3)), -1e6, 1e6, "load force compressiveload")
_add_number("diameter_mm", _units(("mm", 1), ("cm", 10), ("in inch", 25.4)), 0.5, 200, "diameter dia")
_add_number("yield_mpa", _PRESSURE, 20, 5000, "yield yieldstress yieldstrength ys rp02")
_add_number("ms_sigma_measured_c", _DEGREES, -273, 1500, _joined("mssigma", _SPELLINGS["measured"]))
for _name in (*CONSTITUENTS, "bainite+martensite"):
    _names = "bainitemartensite martensitebainite" if "+" in _name else _name
    for _role, _spellings in _SPELLINGS.items():
        _add(
            SheetColumn(f"{_name}_{_role}", f"{_role}_percent", _name, _SHARE, 0, 100),
            _joined(_names, _spellings),
        )

SAMPLE_HEADINGS = (
    *("sample", "samplename", "sampleid", "sampleno", "samples", "specimen", "specimenname", "specimenid"),
    *("probe", "name", "id", "steel", "alloy"),
)
"""The first that a sheet has names its samples."""
_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_ATOMIC = re.compile(r"(at|mol|mole|atomic)(pct|percent)?|pct(at|mol)")
_HINTS = {
    "t|temp|temperature": "anneal_c",
    "time": "anneal_min",
    "austenite": "austenite_percent",
    "mssigma": "ms_sigma_measured_c",
}


@lru_cache(maxsize=4096)
def find_column(heading: str) -> tuple[SheetColumn, Unit] | None:
    """The column and unit that a heading names, if any. A known column in a foreign unit is refused."""
    if len(heading) > 80:
        return None
    stated = "".join(words(" ".join(_BRACKETS.findall(heading))))
    parts = words(_BRACKETS.sub(" ", heading))
    foreign = None
    for cut in range(len(parts), 0, -1):
        for name, rest in ((parts[:cut], parts[cut:]), (parts[-cut:], parts[:-cut])):
            unit = "".join(rest).removeprefix("in") or "".join(rest)
            for column in _BY_NAME.get("".join(name), ()):
                if not unit or unit in column.units:
                    if not (stated or unit) or (stated or unit) in column.units:
                        return column, column.units.get(stated or unit, SAME)
                    foreign = column
                elif column.units is _WEIGHT and _ATOMIC.fullmatch(unit):
                    foreign = column
    if foreign is None:
        return None
    if whole := _BY_NAME.get("".join(words(heading))):  # such as "C (austenite)"
        return whole[0], SAME
    raise Refusal(
        f'The heading "{heading}" has a unit that is not understood. '
        f"Give the values in {foreign.unit_name}, and call the column {foreign.key}."
    )


def near_miss(heading: str) -> str | None:
    """The column that an unknown heading was perhaps meant to be."""
    parts = words(_BRACKETS.sub(" ", heading[:80]))
    for pattern, key in _HINTS.items():
        if re.fullmatch(f"({pattern})(c|k|s|h|min|pct)?", "".join(parts)):
            return key
    if len(parts) == 2 and parts[0].capitalize() in COLUMNS and parts[1] not in ("min", "max"):
        return parts[0].capitalize()
    close = difflib.get_close_matches("".join(parts), [name for name in _BY_NAME if len(name) > 5], 1, 0.85)
    return _BY_NAME[close[0]][0].key if close else None
