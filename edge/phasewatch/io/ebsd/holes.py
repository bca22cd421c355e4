"""Cells that an export leaves out: unindexed points inside the map, and not measured outside it."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from phasewatch.io.ebsd.ebsd_map import ABSENT, UNINDEXED, EbsdMap

_HOLE_QUALITY_QUANTILE = 0.02
"""Points that fail to index are among the darkest. A quality of zero would make them look like pores."""
_SAMPLED_POINTS = 4000


def mark_holes_unindexed(scan: EbsdMap, listed_cells: NDArray[np.int32]) -> EbsdMap:
    """Give the holes of a map an area, in place. listed_cells are the flat indices of the file's rows."""
    if len(listed_cells) == scan.phase.size:
        return scan
    measured = scan.phase != ABSENT
    unlisted = np.ones(measured.shape, np.bool_)
    unlisted.ravel()[listed_cells] = False
    for rows in (slice(0, None, 2), slice(1, None, 2)) if scan.hexagonal else ():
        for edge in (0, -1):  # every second row of a hexagonal grid may be one cell short
            unlisted[rows, edge] &= measured[rows, edge].any()
    if not unlisted.any():
        return scan

    in_row, in_column = _between(measured), _between(measured.T).T
    if (scan.phase == UNINDEXED).any():  # the file lists its unindexed points, so its gaps are an outline
        holes = unlisted & in_row & in_column
    else:
        holes = unlisted & (in_row | in_column)
        if not scan.partial and 2 * np.count_nonzero(holes) > np.count_nonzero(unlisted):
            holes = unlisted  # what is left are holes at the corners
    if not (count := np.count_nonzero(holes)):
        return scan
    # A hole's quality is zero, and so is UNINDEXED. Arithmetic is far quicker than assigning through a mask.
    if scan.quality is not None:
        sampled = scan.quality.ravel()[listed_cells[:: len(listed_cells) // _SAMPLED_POINTS + 1]]
        np.add(
            scan.quality,
            holes * np.sort(sampled)[int(_HOLE_QUALITY_QUANTILE * len(sampled))],
            out=scan.quality,
        )
    np.multiply(scan.phase, ~holes, out=scan.phase)
    warning = f"the file leaves out {count:,} points inside the map; they count as unindexed"
    return replace(scan, warnings=(*scan.warnings, warning))


def _between(measured: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The cells from the first to the last measured one of each row."""
    columns = np.arange(measured.shape[1], dtype=np.int32)
    first, last = measured.argmax(axis=1), columns[-1] - measured[:, ::-1].argmax(axis=1)
    first[~measured.any(axis=1)] = len(columns)
    return (columns >= first[:, None].astype(np.int32)) & (columns <= last[:, None].astype(np.int32))
