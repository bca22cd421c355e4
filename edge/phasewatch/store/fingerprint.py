"""A few kilobytes by which a field is recognised in any export of it.

Stores keep fingerprints, so the sampled positions and the encoding are part of the store's format.
"""

import hashlib
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from phasewatch.io.ebsd.ebsd_map import ABSENT, UNINDEXED, EbsdMap

_ROW_OFFSETS = np.array([0, 1, 3, 9, 27, 81, 243, 729])
"""Counted from the top and the bottom, so that a flipped or unfinished map has the same samples."""
_COLUMNS = 20
SAMPLES = (2, len(_ROW_OFFSETS), _COLUMNS)
NO_ANGLE = 0xFFFF
RADIANS_PER_COUNT = 2 * np.pi / NO_ANGLE


class Fingerprint(msgspec.Struct, frozen=True):
    key: str
    """Equal for all versions of one field."""
    rows: int
    step_um: float
    slopes: bytes
    """int8 of shape SAMPLES: the sign of the change in quality to the next point; 0 where there is none.

    That is mostly noise, which no two fields share, and which no scale or shading alters.
    """
    euler: bytes
    """Little-endian uint16 of shape SAMPLES + (3,); NO_ANGLE where not indexed."""
    phase_digest: str
    """Of which point has which phase."""
    digest: str
    """Of the whole content."""
    merit: tuple[int, ...]

    @property
    def rank(self) -> tuple[Any, ...]:
        """Among versions of one field the greatest counts: complete, then larger, then least cleaned."""
        return (*self.merit, self.digest)


def fingerprint(scan: EbsdMap) -> Fingerprint:
    rows, columns = scan.phase.shape
    row = np.stack([_ROW_OFFSETS, rows - 1 - _ROW_OFFSETS])[..., None]
    inside = (row >= 0) & (row < rows)
    row = row * inside
    short_rows = scan.hexagonal and columns > 1 and bool((scan.phase[1::2, -1] == ABSENT).all())
    width = columns - short_rows * (row % 2)

    slopes = np.zeros(SAMPLES, np.int8)
    if scan.quality is not None and columns > 2:
        column, new = _mirrored_columns(width - 1)
        pair = row, np.stack([column, column + 1])
        # Some exporters zero the quality of unindexed points.
        measured = ((scan.phase[pair] != ABSENT) & (scan.quality[pair] != 0)).all(axis=0)
        slopes[:] = np.sign(np.diff(scan.quality[pair], axis=0)[0]) * (inside & new & measured)

    column, new = _mirrored_columns(width)
    indexed = inside & new & (scan.phase[row, column] != UNINDEXED) & (scan.phase[row, column] != ABSENT)
    counts = np.rint(scan.euler_rad[row, column].astype(np.float64) / RADIANS_PER_COUNT) % NO_ANGLE
    euler = np.where(indexed[..., None], counts, NO_ANGLE).astype("<u2")

    digest = hashlib.sha256(repr([phase.name for phase in scan.phases]).encode() + scan.phase.tobytes())
    phase_digest = digest.hexdigest()[:16]
    digest.update(
        repr((rows, columns, float(scan.step_x_um), float(scan.step_y_um), bool(scan.hexagonal))).encode()
    )
    digest.update(scan.euler_rad.data)
    digest.update(b"" if scan.quality is None else scan.quality.data)
    return Fingerprint(
        key=f"{'hexagonal' if scan.hexagonal else 'square'}-{columns}",
        rows=rows,
        step_um=float(scan.step_x_um),
        slopes=slopes.tobytes(),
        euler=euler.tobytes(),
        phase_digest=phase_digest,
        digest=digest.hexdigest()[:32],
        merit=_merit(scan, bool(slopes.any())),
    )


def _mirrored_columns(width: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """Columns that a flip maps onto one another, and which of them are not repeats, as in a narrow map."""
    left = ((np.arange(_COLUMNS // 2) + 0.5) * width // _COLUMNS).astype(np.int64)
    new = np.diff(left, prepend=-1) > 0
    return np.concatenate([left, width - 1 - left[..., ::-1]], -1), np.concatenate([new, new[..., ::-1]], -1)


def _merit(scan: EbsdMap, has_quality: bool) -> tuple[int, ...]:
    """Clean-up indexes more points, may mark them, and copies or averages neighbours."""
    measured = int(np.count_nonzero(scan.phase != ABSENT))
    some = scan.euler_rad[:: -(-scan.phase.size // 100_000)]
    copies = int(np.count_nonzero((some[:, 1:] == some[:, :-1]).all(axis=2)))
    return (
        int(not scan.partial),
        measured,
        -scan.indexed_points,
        -int(scan.filled_points),
        int(has_quality),
        -copies,
    )
