"""What a file says about when, where and how its scan was taken."""

import msgspec


class Acquisition(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Each value is None where the file does not state it. Stores keep these, so names never change."""

    id: str | None = None
    """Given by the instrument. All exports and versions of one acquisition share it, and no other has it."""
    date: str | None = None
    """ISO 8601 by the instrument's clock: a day, or a day and a time."""
    voltage_kv: float | None = None
    tilt_deg: float | None = None
    stage_mm: tuple[float, ...] | None = None
    """x and y, then z where it is stated."""
    specimen: str | None = None
    site: str | None = None

    def in_words(self) -> dict[str, str]:
        """Give the stated values as text, by heading, for screens and reports."""
        words = {
            "Acquired": self.date and self.date.replace("T", " "),
            "Specimen": self.specimen,
            "Site": self.site,
            "Voltage": self.voltage_kv and f"{self.voltage_kv:.4g} kV",
            "Tilt": self.tilt_deg is not None and f"{self.tilt_deg:.1f}°",
            "Stage": self.stage_mm and ", ".join(f"{axis:.3f}" for axis in self.stage_mm) + " mm",
            "Acquisition id": self.id,
        }
        return {heading: str(text) for heading, text in words.items() if text}


NOT_STATED = Acquisition()
