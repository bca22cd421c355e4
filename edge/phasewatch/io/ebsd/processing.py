"""Choosing between the raw and the processed version of a map that one file holds."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from phasewatch.io.ebsd.ebsd_map import EbsdMap

_RENAMED_SHARE = 0.1
"""Of the raw map's indexed points. Clean-up gives another phase to far fewer."""
_NEW_PHASE_SHARE = 0.002


def as_versions(raw: EbsdMap, processed: EbsdMap) -> list[EbsdMap]:
    """Mark the version that should not count as superseded, and list it last.

    A map that was indexed again counts. A map that was only cleaned does not, since clean-up removes the
    unindexed points and the noise that the labeler reads.
    """
    names = sorted({phase.name for phase in (*raw.phases, *processed.phases)})
    before, after = _phase_names(raw, names), _phase_names(processed, names)
    if np.array_equal(before, after) and np.array_equal(raw.euler_rad, processed.euler_rad):
        return [raw]
    processed = replace(processed, processed=True)
    if not _is_indexed_again(before, after):
        return [raw, replace(processed, superseded=True)]
    note = "the file's processed map was used, because it was indexed again"
    return [replace(processed, warnings=(*processed.warnings, note)), replace(raw, superseded=True)]


def _phase_names(scan: EbsdMap, names: list[str]) -> NDArray[np.uint16]:
    """Each point's phase as 1 + its place in names, or 0."""
    table = np.zeros(256, np.uint16)
    table[1 : len(scan.phases) + 1] = [names.index(phase.name) + 1 for phase in scan.phases]
    return table.take(scan.phase.ravel())


def _is_indexed_again(before: NDArray[np.uint16], after: NDArray[np.uint16]) -> bool:
    indexed = int(np.count_nonzero(before))
    renamed = int(np.count_nonzero((before != after) & (before > 0) & (after > 0)))
    if 2 * indexed < np.count_nonzero(after):
        return True
    return _has_own_phase(after, before) or (
        renamed > _RENAMED_SHARE * indexed and not _has_own_phase(before, after)
    )


def _has_own_phase(one: NDArray[np.uint16], other: NDArray[np.uint16]) -> bool:
    differing = np.bincount(one[one != other], minlength=1)[1:]
    return any(
        not (other == name).any() for name in np.flatnonzero(differing > _NEW_PHASE_SHARE * len(one)) + 1
    )
