"""Which files are scans, and which belong together, by name alone."""

from pathlib import Path

from phasewatch.io.sem.sem_image import IMAGE_SUFFIXES, sidecar_paths

TEXT_SUFFIXES = (".ctf", ".ang", ".txt")
HDF5_SUFFIXES = (".h5oina", ".oh5", ".h5", ".hdf5")
GENERAL_SUFFIXES = (".txt", ".h5", ".hdf5")
"""Files that often hold something other than a scan."""
EBSD_SUFFIXES = (*TEXT_SUFFIXES, *HDF5_SUFFIXES, ".cpr", ".crc", ".osc")


def is_scan(path: Path) -> bool:
    """Hidden files and Office's lock files are not scans, whatever their extension."""
    suffix = path.suffix.lower()
    return (suffix in EBSD_SUFFIXES or suffix in IMAGE_SUFFIXES) and not path.name.startswith((".", "~$"))


def main_file(path: Path) -> Path:
    """The file that stands for a scan: a .crc's .cpr, once that is there."""
    return (sibling(path, ".cpr") if path.suffix.lower() == ".crc" else None) or path


def companions(path: Path) -> list[Path]:
    """The other existing files that a scan's result depends on."""
    suffix = path.suffix.lower()
    if suffix in IMAGE_SUFFIXES:
        return [sidecar for sidecar in sidecar_paths(path) if sidecar.is_file()]
    other = sibling(path, ".crc" if suffix == ".cpr" else ".cpr") if suffix in (".cpr", ".crc") else None
    return [other] if other else []


def sibling(path: Path, suffix: str) -> Path | None:
    """The file of the same name but for its suffix, in any letter case."""
    for likely in (path.with_suffix(suffix), path.with_suffix(suffix.upper())):
        if likely.is_file():
            return likely
    pattern = "".join(f"[{letter}{letter.upper()}]" for letter in suffix[1:])
    others = sorted(path.parent.glob(f"*.{pattern}"))
    return next((other for other in others if other.stem.casefold() == path.stem.casefold()), None)
