"""What a file says about when, where and how its scan was taken."""

import re
from collections.abc import Sequence
from datetime import datetime

import msgspec

_LONGEST_TEXT = 200
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_DAY = re.compile(r"(\d{1,4})([-/. ])\s*(\d{1,2}|[a-z]{3})[-/. ]\s*(\d{1,4})")
_TIME = re.compile(r"(\d{1,2}):(\d\d)(?::(\d\d))?\s*([ap]m)?")


class Acquisition(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Each value is None where the file does not state it. Stores keep these, so names never change."""

    id: str | None = None
    """Given by the instrument. All exports and versions of one acquisition share it, and no other has it."""
    date: str | None = None
    """By the instrument's clock, in ISO 8601. As the file has it where day and month cannot be told apart."""
    voltage_kv: float | None = None
    tilt_deg: float | None = None
    stage_mm: tuple[float, ...] | None = None
    """x and y, then z where it is stated."""
    specimen: str | None = None
    site: str | None = None

    @property
    def moment(self) -> datetime | None:
        """The date, if it is stated without doubt."""
        try:
            return datetime.fromisoformat(self.date or "")
        except ValueError:
            return None

    def in_words(self) -> dict[str, str]:
        """Give the stated values as text, by heading, for screens and reports."""
        words = {
            "Acquired": self.date and self.date.replace("T", " ", 1),
            "Specimen": self.specimen,
            "Site": self.site,
            "Voltage": self.voltage_kv and f"{self.voltage_kv:.4g} kV",
            "Tilt": self.tilt_deg is not None and f"{self.tilt_deg:.1f}°",
            "Stage": self.stage_mm and ", ".join(f"{axis:.3f}" for axis in self.stage_mm) + " mm",
            "Acquisition id": self.id,
        }
        return {heading: str(text) for heading, text in words.items() if text}


NOT_STATED = Acquisition()


def stated_acquisition(
    *,
    identifier: str = "",
    date: str = "",
    voltage_kv: float | None = None,
    tilt_deg: float | None = None,
    stage_mm: Sequence[float | None] = (),
    specimen: str = "",
    site: str = "",
) -> Acquisition:
    """Collect a header's values, without the blanks and zeros that stand for "not known"."""
    x, y, z = [*stage_mm, None, None, None][:3]
    stage = (x, y, z) if z is not None else (x, y)
    is_id = re.search("[1-9a-z]", identifier.lower())
    return Acquisition(
        id=_short(identifier) if is_id else None,
        date=_iso_date(date.strip()),
        voltage_kv=round(voltage_kv, 3) if voltage_kv and 0 < voltage_kv < 2000 else None,
        tilt_deg=round(tilt_deg, 2) if tilt_deg and abs(tilt_deg) <= 90 else None,
        stage_mm=tuple(round(axis or 0, 6) for axis in stage) if None not in stage and any(stage) else None,
        specimen=_short(specimen),
        site=_short(site),
    )


def _short(text: str) -> str | None:
    return " ".join(text.split())[:_LONGEST_TEXT] or None


def _iso_date(text: str) -> str | None:
    """Instruments write dates as their computer's language does."""
    if not (found := _DAY.match(text.lower())):
        return None
    first, mark, middle, last = found.groups()
    try:
        year, month, day = (
            int(last),
            int(middle) if middle.isdigit() else _MONTHS.index(middle) + 1,
            int(first),
        )
        if len(first) == 4:
            year, day = day, year
        elif month > 12:
            month, day = day, month
        elif mark == "/" and middle.isdigit() and month != day <= 12:
            return _short(text)
        moment = datetime(year + 2000 * (year < 100), month, day)
        if not (time := _TIME.search(text.lower(), found.end())):
            return moment.date().isoformat()
        hour = int(time[1]) % 12 + 12 * (time[4] == "pm") if time[4] else int(time[1])
        return moment.replace(hour=hour, minute=int(time[2]), second=int(time[3] or 0)).isoformat()
    except ValueError:
        return None
