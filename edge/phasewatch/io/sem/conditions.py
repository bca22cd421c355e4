"""When and how an image was taken, by each maker's tags and sidecars."""

import re
from math import degrees
from typing import Any

from phasewatch.io.acquisition import NOT_STATED, Acquisition, stated_acquisition
from phasewatch.io.sem.pixels import Tags
from phasewatch.io.sem.vendors import FEI_TAG, ZEISS_TAG
from phasewatch.io.text import number_in


def acquisition_of(vendor: str, tags: Tags, text: str) -> Acquisition:
    """Collect what the metadata state. text is that of the sidecars and of the tags that hold text."""
    if vendor == "Zeiss":
        zeiss = {
            key: entry[1] for key, entry in tags[ZEISS_TAG].items() if isinstance(entry, tuple) and entry[1:]
        }
        return stated_acquisition(
            date=f"{zeiss.get('ap_date')} {zeiss.get('ap_time')}",
            voltage_kv=_scaled(zeiss.get("ap_actualkv")),
            tilt_deg=_scaled(zeiss.get("ap_stage_at_t")),
            stage_mm=[_scaled(zeiss.get(f"ap_stage_at_{axis}")) for axis in "xyz"],
        )
    if isinstance(tags.get(FEI_TAG), dict):
        user, beam, stage = (_section(tags[FEI_TAG], name) for name in ("User", "Beam", "Stage"))
        return stated_acquisition(
            date=f"{user.get('Date')} {user.get('Time')}",
            voltage_kv=_scaled(beam.get("HV"), 1e-3),
            tilt_deg=_scaled(stage.get("StageT"), degrees(1)),
            stage_mm=[_scaled(stage.get(f"Stage{axis}"), 1e3) for axis in "XYZ"],
        )

    def entry(key: str) -> str:
        found = re.search(rf"{key}(?<![A-Za-z]{key})[= ]([^\r\n]*)", text)
        return found[1].strip() if found else ""

    if vendor == "JEOL":
        return stated_acquisition(
            date=f"{entry('CM_DATE')} {entry('CM_TIME')}",
            voltage_kv=_scaled(entry("CM_ACCEL_VOLT")),
            stage_mm=[_scaled(axis) for axis in entry("CM_STAGE_POS").split()[:3]],
        )
    if vendor == "Tescan":
        return stated_acquisition(
            date=f"{entry('Date')} {entry('Time')}",
            voltage_kv=_scaled(entry("HV"), 1e-3),
            tilt_deg=_scaled(entry("StageTilt")),
            stage_mm=[_scaled(entry(f"Stage{axis}"), 1e3) for axis in "XYZ"],
        )
    if vendor == "Hitachi":
        return stated_acquisition(
            date=f"{entry('Date')} {entry('Time')}",
            voltage_kv=_scaled(entry("AcceleratingVoltage").partition(" ")[0], 1e-3),
            stage_mm=[_scaled(entry(f"StagePosition{axis}"), 1e-6) for axis in "XYZ"],
        )
    return NOT_STATED


def _section(sections: dict[str, Any], name: str) -> dict[str, Any]:
    return entries if isinstance(entries := sections.get(name), dict) else {}


def _scaled(value: Any, factor: float = 1.0) -> float | None:
    number = number_in(str(value))
    return None if number is None else number * factor
