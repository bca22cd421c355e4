"""Recognising limits and measured shares: in headings, in cells, and where they may hide in notes."""

import re
from collections.abc import Iterable
from functools import lru_cache

from phasewatch.constituents.names import BAINITE_AND_MARTENSITE, CONSTITUENTS, FIGURES
from phasewatch.sheet.cells import plain_signs, words
from phasewatch.sheet.columns import ELEMENTS, MEASURES, SAME, SheetColumn, Unit, figure_column

_ROLES = {
    "min": "min minimum lsl",
    "max": "max maximum usl",
    "measured": "measured meas xrd",
    "range": "spec specs specification limit limits range required requirement target tolerance allowed",
}
ROLE_OF = {word: role for role, spellings in _ROLES.items() for word in spellings.split()}
_REWORDINGS = {
    r"(lower limit|≥|>=)": " min ",
    r"(upper limit|≤|<=)": " max ",
    r"\b(retained austenite|ra(?= *\(?xrd))": "austenite",
    rf"\b({'|'.join(ROLE_OF)})?({'|'.join(CONSTITUENTS)})({'|'.join(ROLE_OF)})?\b": r"\1 \2 \3",
}
_SIZE_WORDS = {"grain", "grainsize", "size", "diameter"}
_IDLE_WORDS = {"content", "share", "area", "volume", "phase", "of", "in", "and", "no", "number"}
_OTHER_PROPERTIES = {
    *[
        "hardness",
        "hv",
        "hv1",
        "hv5",
        "hv10",
        "hv30",
        "hrc",
        "hrb",
        "hb",
        "hbw",
        "rm",
        "rp",
        "rp0",
        "rp02",
        "re",
        "reh",
        "ys",
        "ts",
        "uts",
        "yield",
        "tensile",
        "strength",
        "mpa",
        "ksi",
        "elongation",
        "a50",
        "a80",
        "a5",
        "ag",
        "charpy",
        "impact",
        "thickness",
        "width",
        "length",
        "weight",
        "kg",
        "temp",
        "temperature",
        "time",
        "rate",
        "start",
        "finish",
        "cev",
        "ceq",
        "eq",
        "equivalent",
        "pcm",
        "date",
        "speed",
        "load",
        "stress",
        "anneal",
        "ppm",
        "wt",
    ]
}
"""A limit on one of these is not for phasewatch to judge."""
_ELEMENTS = {"o", "h", *ELEMENTS.lower().replace("|", " ").split()}
_CONSTITUENT = re.compile(r"ferri|bainit|pe[a]?rlit|martens|austenit(?![ie][sz])", re.IGNORECASE)
_NUMBER = r"\d[\d.,]*"
_VALUE = rf"({_NUMBER} ?[^\d\s.,<>≤≥±+–—~-]*)"
_AT_LEAST, _AT_MOST = (
    r"(?:[>≥]=?|min(?:imum)?\b[.:]?|at least)",
    r"(?:[<≤]=?|max(?:imum)?\b[.:]?|at most|up to)",
)
_BETWEEN = re.compile(rf"{_VALUE} ?(?:[-‐‒–—~]|\.\.\.?|to\b) ?{_VALUE}")
_AROUND = re.compile(rf"{_VALUE} ?(?:±|\+/?-) ?{_VALUE}")
_LIMIT_LIKE = re.compile(
    rf"(?:{_AT_LEAST}|{_AT_MOST}|±|\+/?-) ?\d|\d ?%? ?(?:(?:[-‐‒–—~]|\.\.\.?|to|bis) ?\d|min\b|max\b)",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def find_figure(heading: str) -> tuple[SheetColumn, Unit] | None:
    """Give the column of a heading such as "Ferrite G min" or "Martensite %", and its unit.

    Any name may have a min or a max in percent, since it may be a class.
    """
    text = " ".join(heading[:200].lower().replace("_", " ").split())
    for pattern, replacement in _REWORDINGS.items():
        text = re.sub(pattern, replacement, text)
    parts = [word for word in words(text) if word not in _IDLE_WORDS]
    roles = {ROLE_OF[word] for word in parts if word in ROLE_OF} - {"range"} or {"range"}
    unit_words = {measure: set(parts) & quantity.units.keys() for measure, (quantity, *_) in MEASURES.items()}
    measures = [measure for measure, found in unit_words.items() if found] or ["percent"]
    (role, *_), (measure, *_) = roles, measures
    idle = {*ROLE_OF, *unit_words[measure], *(() if measure == "percent" else _SIZE_WORDS)}
    subject = [word for word in parts if word not in idle]
    name = BAINITE_AND_MARTENSITE if sorted(subject) == ["bainite", "martensite"] else "_".join(subject)
    if name not in FIGURES:
        may_be_class = name and "size" not in subject and not _is_other_property(subject)
        if not (may_be_class and role in ("min", "max") and measure == "percent"):
            return None
    if len(roles) > 1 or len(measures) > 1 or (role == "measured" and measure != "percent"):
        return None
    units = {MEASURES[measure][0].units[word] for word in unit_words[measure]}
    return figure_column(name, measure, role), units.pop() if len(units) == 1 else SAME


def _is_other_property(parts: Iterable[str]) -> bool:
    subject = set(parts) - {*ROLE_OF, *_IDLE_WORDS, "pct"}
    return bool(subject & _OTHER_PROPERTIES or (subject and subject <= _ELEMENTS))


def split_limits(text: str) -> dict[str, str] | None:
    """Split a cell such as "25–35 %" or "≤ 5" into the texts of its min and max.

    "30 ± 5" gives the texts of a middle and a tolerance.
    """
    text = " ".join(text[:60].lower().split())
    if found := _BETWEEN.fullmatch(text) or _AROUND.fullmatch(text):
        unit = "" if found[1].strip("0123456789., ") else found[2].lstrip("0123456789., ")
        roles = ("min", "max") if found.re is _BETWEEN else ("middle", "tolerance")
        return dict(zip(roles, (found[1] + unit, found[2]), strict=True))
    for role, sign in (("min", _AT_LEAST), ("max", _AT_MOST)):
        if found := re.fullmatch(rf"{sign} ?{_VALUE}|{_VALUE} ?{role}\.?", text):
            return {role: found[1] or found[2]}
    return None


@lru_cache(maxsize=4096)
def _suspicion(heading: str) -> str:
    """Say what may be a limit under this heading: a number, a range, a range in percent, or only words."""
    parts = set(words(heading[:200]))
    roles = {ROLE_OF[word] for word in parts if word in ROLE_OF}
    constituent = _CONSTITUENT.search(heading)
    if "measured" in roles or (_is_other_property(parts) and not (constituent and roles and "pct" in parts)):
        return "words"
    if constituent or roles & {"min", "max"}:
        return "number"
    return (
        "range" if "range" in roles or parts & {"pct", "percent", "grain", "grainsize", "astm"} else "percent"
    )


def may_be_limit(heading: str, cell: str) -> bool:
    """Say whether a cell that is kept as a note may have been meant as a limit on the microstructure."""
    text, suspicion = plain_signs(cell)[:1000], _suspicion(heading)
    if suspicion == "number" and re.search(r"\d|^[#=]", text):
        return True
    doubtful = suspicion == "range" or (suspicion == "percent" and "%" in text) or _CONSTITUENT.search(text)
    return bool(doubtful and _LIMIT_LIKE.search(text))
