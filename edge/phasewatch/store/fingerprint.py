"""The digest of a map's points, and its rank among versions. Both are part of the store's format."""

import hashlib

import msgspec
import numpy as np

from phasewatch.io.ebsd.ebsd_map import ABSENT, EbsdMap


class Fingerprint(msgspec.Struct, frozen=True):
    digest: str
    merit: tuple[int, ...]

    @property
    def rank(self) -> tuple[int | str, ...]:
        """Greatest for the version that is complete, then larger, then least cleaned."""
        return (*self.merit, self.digest)


def fingerprint(scan: EbsdMap) -> Fingerprint:
    """Digest a map's points, grid and phase names, and rank it."""
    grid = (*scan.phase.shape, float(scan.step_x_um), float(scan.step_y_um), bool(scan.hexagonal))
    digest = hashlib.sha256(repr([phase.name for phase in scan.phases]).encode() + scan.phase.tobytes())
    digest.update(repr(grid).encode())
    digest.update(scan.euler_rad.data)
    digest.update(b"" if scan.quality is None else scan.quality.data)
    return Fingerprint(digest.hexdigest()[:32], _merit(scan))


def _merit(scan: EbsdMap) -> tuple[int, ...]:
    """Clean-up indexes more points, may mark them, and copies or averages neighbours."""
    some_rows = slice(None, None, -(-scan.phase.size // 100_000))
    euler = scan.euler_rad[some_rows]
    return (
        int(not scan.partial),
        int(np.count_nonzero(scan.phase != ABSENT)),
        -scan.indexed_points,
        -int(scan.filled_points),
        int(scan.quality is not None and bool(np.ptp(scan.quality[some_rows]))),
        -int(np.count_nonzero((euler[:, 1:] == euler[:, :-1]).all(axis=2))),
    )
