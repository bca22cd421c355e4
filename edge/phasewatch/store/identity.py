"""Whether two maps are versions of one field: copies, other formats, flips, clean-ups or an unfinished part.

The noise of the quality channel decides, unless the orientations are plainly unrelated. Where either map
has no such noise, the orientations decide alone. In doubt, two maps are two fields.
"""

from collections.abc import Sequence
from itertools import product
from math import isclose
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from phasewatch.store.fingerprint import NO_ANGLE, RADIANS_PER_COUNT, SAMPLES, Fingerprint, fingerprint

__all__ = ["Fingerprint", "fingerprint", "matches", "same_field"]

_STEP_TOLERANCE = 0.02
_FEWEST_SLOPES = 20
_LEAST_SLOPE_AGREEMENT = 0.75
_LEAST_SIGMAS = 5
_FEWEST_DISTINCT = 10
_ROUNDING_COUNTS = np.radians(0.12) / RADIANS_PER_COUNT
_RELATION_TOLERANCE = 0.03
"""About a degree; unrelated pairs of grains agree that well one time in six."""
_RELATED, _ALIKE, _EQUAL = 0.35, 0.85, 0.95
_CHUNK = 256
_EACH_MAP = (-3, -2, -1)

Array = NDArray[Any]


class _Overlay(NamedTuple):
    """One flip, and what the quality says under it."""

    down: int
    across: int
    shared: Array
    """Which ends of the maps can be compared."""
    possible: Array
    proven: Array


def same_field(a: Fingerprint, b: Fingerprint) -> bool:
    return bool(matches(a, [b]))


def matches(new: Fingerprint, candidates: Sequence[Fingerprint]) -> list[int]:
    """The indices of the candidates that are versions of the same field."""
    alike = [
        index
        for index, other in enumerate(candidates)
        if other.key == new.key and isclose(other.step_um, new.step_um, rel_tol=_STEP_TOLERANCE)
    ]
    found = []
    for start in range(0, len(alike), _CHUNK):
        chunk = alike[start : start + _CHUNK]
        found += np.compress(_are_versions(new, [candidates[index] for index in chunk]), chunk).tolist()
    return found


def _are_versions(new: Fingerprint, others: list[Fingerprint]) -> NDArray[np.bool_]:
    """All arrays have an entry for each of the others; the new map is laid on them under each flip."""
    same = np.array([other.digest == new.digest for other in others])
    taller = np.sign([other.rows - new.rows for other in others])
    (my_slopes,), slopes = _slopes([new]), _slopes(others)
    noisy = _is_noise(my_slopes) & _is_noise(slopes)
    overlays = []
    for down, across in product((1, -1), repeat=2):
        # Maps of unequal height share only the rows with which the shorter one starts.
        unshared_end = np.select([taller < 0, taller > 0], [1, int(down == 1)], -1)
        shared = (np.arange(2) != unshared_end[:, None])[..., None, None]
        products = my_slopes[::down, :, ::across] * np.int8(across) * slopes * shared
        count, lead = np.abs(products).sum(_EACH_MAP), products.sum(_EACH_MAP)
        agrees = count + lead >= 2 * _LEAST_SLOPE_AGREEMENT * count
        possible = agrees | ~noisy | (count < _FEWEST_SLOPES)
        proven = agrees & noisy & (lead > _LEAST_SIGMAS * np.sqrt(count))
        overlays.append(_Overlay(down, across, shared, possible, proven))

    left = np.flatnonzero(np.any([overlay.possible for overlay in overlays], axis=0) & ~same)
    if len(left):
        same[left] = _orientations_concur(new, [others[index] for index in left], left, overlays)
    return same


def _orientations_concur(
    new: Fingerprint, others: list[Fingerprint], entries: Array, overlays: list[_Overlay]
) -> NDArray[np.bool_]:
    """Whether they do not contradict a proof by quality, or give their own where quality leaves it open."""
    same = np.zeros(len(others), np.bool_)
    my_euler, euler = _euler([new])[:, 0], _euler(others)
    relations = _relations(euler)
    for overlay in overlays:
        mine, shared = my_euler[:, :: overlay.down, :, :: overlay.across], overlay.shared[entries]
        my_relations = _relations(mine)
        related = _relation_agreement(my_relations, relations, shared)
        equal = _share(np.abs(euler - mine[:, None]), _ROUNDING_COUNTS, shared)
        # A share of NaN, from too few points to tell, contradicts nothing.
        same |= overlay.proven[entries] & ~((related < _RELATED) & (equal < _RELATED))
        for k in np.flatnonzero(overlay.possible[entries] & ((related >= _ALIKE) | (equal >= _EQUAL))):
            same[k] |= (
                (equal[k] >= _EQUAL and _varied(mine[0], euler[0, k], shared[k], _ROUNDING_COUNTS))
                or (
                    related[k] >= _ALIKE
                    and _varied(my_relations[0], relations[0, k], shared[k], _RELATION_TOLERANCE)
                )
                or (
                    equal[k] == 1
                    and (others[k].phase_digest, others[k].slopes) == (new.phase_digest, new.slopes)
                )
            )
    return same


def _slopes(prints: list[Fingerprint]) -> Array:
    return np.frombuffer(b"".join(each.slopes for each in prints), np.int8).reshape(-1, *SAMPLES)


def _euler(prints: list[Fingerprint]) -> Array:
    """(3, maps, *SAMPLES) in counts, NaN where not indexed."""
    counts = np.frombuffer(b"".join(each.euler for each in prints), "<u2").reshape(-1, *SAMPLES, 3)
    angles = np.moveaxis(counts, -1, 0).astype(np.float32, order="C")
    angles[angles == NO_ANGLE] = np.nan
    return angles


def _is_noise(slopes: Array) -> Array:
    """False for plain shading or stripes, whose slopes repeat from row to row or point to point."""
    neighbours = slopes[..., 1:, :] * slopes[..., :-1, :], slopes[..., 1:] * slopes[..., :-1]
    return np.all(
        [pairs.sum(_EACH_MAP) <= 0.6 * np.abs(pairs).sum(_EACH_MAP) for pairs in neighbours], axis=0
    )


def _relations(euler: Array) -> Array:
    """Two measures of the misorientation between each sample and a distant one, both 0 within a grain.

    Neither depends on the sample frame. The first is the same for all cubic equivalents, the second for
    those of every other crystal system.
    """
    (c1, c, c2), (s1, s, s2) = (trig(euler * np.float32(RADIANS_PER_COUNT)) for trig in (np.cos, np.sin))
    axes = np.array(
        [
            [c1 * c2 - s1 * s2 * c, s1 * c2 + c1 * s2 * c, s2 * s],
            [-c1 * s2 - s1 * c2 * c, c1 * c2 * c - s1 * s2, c2 * s],
            [s1 * s, -c1 * s, c],
        ]
    )
    squares = np.square(np.einsum("ik...,jk...->ij...", axes, np.roll(axes, SAMPLES[2] // 2, axis=-1)))
    return np.array([3 - np.square(squares).sum(axis=(0, 1)), 1 - squares[2, 2]])


def _relation_agreement(mine: Array, theirs: Array, shared: Array) -> Array:
    apart = shared & (np.maximum(mine[0], theirs[0]) > 2 * _RELATION_TOLERANCE)
    differences = np.abs(theirs - mine[:, None])
    return np.maximum(*(_share(difference[None], _RELATION_TOLERANCE, apart) for difference in differences))


def _share(differences: Array, tolerance: float, among: Array) -> Array:
    """For each map, the share of samples at which all components agree; NaN if there are too few."""
    largest = differences.max(axis=0)
    count = np.count_nonzero(among & ~np.isnan(largest), axis=_EACH_MAP)
    agreeing = np.count_nonzero(among & (largest <= tolerance), axis=_EACH_MAP)
    return np.where(count >= _FEWEST_DISTINCT, agreeing / np.maximum(count, 1), np.nan)


def _varied(mine: Array, theirs: Array, shared: Array, tolerance: float) -> bool:
    """Whether so many different values agree that it is no accident."""
    return (
        len(np.unique(mine[shared & (np.abs(mine - theirs) <= tolerance)] // tolerance)) >= _FEWEST_DISTINCT
    )
