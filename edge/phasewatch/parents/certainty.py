"""Weighing groups of pieces as parents: whether a neighbour explains one, and whether it could be another.

Pieces of one block repeat each other, so each block has one witness: the piece that speaks best for it.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from phasewatch.grains.orientations import Quaternion, cubic_disorientation_deg, multiply
from phasewatch.kernels import kernel
from phasewatch.parallel import in_blocks
from phasewatch.parents.groups import NONE, Grouping
from phasewatch.parents.laths import Laths
from phasewatch.parents.rotations import CUBIC, add_to, nearest_equivalent, normalised, row_of, set_row
from phasewatch.parents.variants import BLOCKS, PACKETS, THE_PARENT_ITSELF, Variants, evidence, fit

_PARENTS_PER_BLOCK = 128
_USUAL_DEG_RANGE = (1.5, 3.5)
_COST_OF_A_PARENT = 9.0
"""A parent of its own is fitted to its pieces, and so gets about this much evidence for nothing."""
_LEAST_EXPLAINED = 0.3
LEAST_EVIDENCE, _LEAST_LEAD = 16.0, 6.0
"""A certain parent has about three blocks that fit well, and one more than any other orientation has."""
_ANOTHER_PARENT_DEG = 15.0
_BENT_BY_MISFITS, _MOST_BENT_DEG = 5.0, 10.0
"""Where laths fit loosely, parents are bent, and the parts of one may lie this far apart."""


class Examined(NamedTuple):
    orientation: NDArray[np.float32]
    """(parents, 4)"""
    witness: NDArray[np.int32]
    """(parents, BLOCKS + 1) pieces, or NONE."""
    evidence: NDArray[np.float32]
    """(parents,) the sum over the witnesses."""
    beyond_one_packet: NDArray[np.float32]
    """(parents,) the part of that sum which a twin cannot share."""
    squared_deg: NDArray[np.float32]
    """(pieces,) the misfit to the parent."""
    block: NDArray[np.int8]
    """(pieces,)"""
    usual_deg: np.float32


def examine(
    laths: Laths, variants: Variants, parent: Grouping, voted: NDArray[np.float32], counts: NDArray[np.bool_]
) -> Examined:
    """Examine parents whose orientation is the mean of what the pieces that count have voted for."""
    orientation = _means(parent, voted, np.sqrt(laths.points, dtype=np.float32) * counts, parent.max() + 1)
    squared_deg, block = _fits(laths, variants, parent, orientation)
    usual_deg = f32(np.clip(np.sqrt(np.median(squared_deg[:: len(parent) // 1000 + 1])), *_USUAL_DEG_RANGE))
    witness, found = _witnesses(laths, parent, len(orientation), squared_deg, block, usual_deg)
    total, of_packets = found.sum(1), found[:, :BLOCKS].reshape(-1, PACKETS, 3).sum(2)
    return Examined(orientation, witness, total, total - of_packets.max(1), squared_deg, block, usual_deg)


def find_hosts(laths: Laths, variants: Variants, examined: Examined, touching: NDArray[np.int32]) -> Grouping:
    """Give each parent itself, or a better founded one beside it that explains its pieces nearly as well."""
    weakest = examined.evidence[touching].min(1)
    return _hosts(laths, variants, examined, touching[np.argsort(-weakest, kind="stable")])


def judge_certainty(
    laths: Laths, variants: Variants, examined: Examined
) -> tuple[NDArray[np.bool_], NDArray[np.float32]]:
    """Tell which parents are certain. Also give each one's rival orientation, or its own if it has none."""
    rival_evidence, rival = np.zeros_like(examined.evidence), examined.orientation.copy()
    in_blocks(_find_rivals, len(rival), _PARENTS_PER_BLOCK, laths, variants, examined, rival_evidence, rival)
    leads = (examined.evidence - rival_evidence >= _LEAST_LEAD) & (
        examined.beyond_one_packet >= _LEAST_LEAD / 2
    )
    is_certain = leads & (examined.evidence >= LEAST_EVIDENCE)
    return is_certain, np.where(leads[:, None], examined.orientation, rival)


@kernel
def _means(
    parent: Grouping, voted: NDArray[np.float32], weight: NDArray[np.float32], parents: int
) -> NDArray[np.float32]:
    sums = np.zeros((parents, 4), np.float32)
    for piece in range(len(parent)):
        if parent[piece] != NONE and weight[piece]:
            own = row_of(voted, piece)
            so_far = add_to(row_of(sums, parent[piece]), own, f32(1e-9))  # the first piece sets the axes
            set_row(sums, parent[piece], add_to(so_far, nearest_equivalent(own, so_far), weight[piece]))
    for each in range(parents):
        set_row(sums, each, nearest_equivalent(normalised(row_of(sums, each)), row_of(CUBIC, 0)))
    return sums


@kernel
def _fits(
    laths: Laths, variants: Variants, parent: Grouping, orientation: NDArray[np.float32]
) -> tuple[NDArray[np.float32], NDArray[np.int8]]:
    squared_deg, block = np.full(len(parent), np.inf, np.float32), np.zeros(len(parent), np.int8)
    for piece in range(len(parent)):
        if parent[piece] != NONE:
            squared_deg[piece], block[piece], _ = fit(
                row_of(orientation, parent[piece]), laths, piece, variants
            )
    return squared_deg, block


@kernel
def _witnesses(
    laths: Laths,
    parent: Grouping,
    parents: int,
    squared_deg: NDArray[np.float32],
    block: NDArray[np.int8],
    usual_deg: f32,
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    witness, most = (
        np.full((parents, BLOCKS + 1), NONE, np.int32),
        np.zeros((parents, BLOCKS + 1), np.float32),
    )
    for piece in range(len(parent)):
        found = evidence(laths, piece, squared_deg[piece], usual_deg)
        if parent[piece] != NONE and found > most[parent[piece], block[piece]]:
            most[parent[piece], block[piece]], witness[parent[piece], block[piece]] = found, piece
    return witness, most


@kernel
def _hosts(laths: Laths, variants: Variants, examined: Examined, touching: NDArray[np.int32]) -> Grouping:
    """Well founded pairs come first, so that a host's own host is known. All are gone through twice."""
    own_evidence = examined.evidence
    host, best = np.arange(len(own_evidence), dtype=np.int32), np.zeros(len(own_evidence), np.float32)
    for i in range(4 * len(touching)):
        pair, side = (i // 2) % len(touching), i % 2
        guest, other = touching[pair, side], touching[pair, 1 - side]
        while host[other] != other:
            other = host[other]
        if own_evidence[other] > own_evidence[guest]:
            parent = row_of(examined.orientation, other)
            found = _weigh(laths, variants, parent, examined.witness[guest], examined.usual_deg)[1]
            apart_deg = cubic_disorientation_deg(parent, row_of(examined.orientation, guest))
            if apart_deg < min(_BENT_BY_MISFITS * examined.usual_deg, _MOST_BENT_DEG):
                found = max(found, own_evidence[guest])
            if found > max(
                best[guest], own_evidence[guest] - _COST_OF_A_PARENT, _LEAST_EXPLAINED * own_evidence[guest]
            ):
                host[guest], best[guest] = other, found
    for guest in range(len(host)):
        while host[host[guest]] != host[guest]:
            host[guest] = host[host[guest]]
    return host


@kernel
def _find_rivals(
    start: int,
    stop: int,
    laths: Laths,
    variants: Variants,
    examined: Examined,
    most: NDArray[np.float32],
    rival: NDArray[np.float32],
) -> None:
    """Find the best other parent of each parent's largest witness, and the evidence for it."""
    for parent in range(start, stop):
        own, witnesses, largest = row_of(examined.orientation, parent), examined.witness[parent], NONE
        for piece in witnesses[:THE_PARENT_ITSELF]:
            if piece != NONE and (largest == NONE or laths.points[piece] > laths.points[largest]):
                largest = piece
        for k in range(len(variants.to_parents) * (largest != NONE)):
            other = multiply(row_of(laths.orientation, largest), row_of(variants.to_parents, k))
            if cubic_disorientation_deg(own, other) > _ANOTHER_PARENT_DEG:
                other = _weigh(laths, variants, other, witnesses, examined.usual_deg)[0]
                other, found = _weigh(laths, variants, other, witnesses, examined.usual_deg)
                if found > most[parent]:
                    most[parent] = found
                    set_row(rival, parent, other)


@kernel
def _weigh(
    laths: Laths, variants: Variants, parent: Quaternion, pieces: NDArray[np.int32], usual_deg: f32
) -> tuple[Quaternion, f32]:
    """Give a better fit of the parent to these pieces, and the evidence for it as it was."""
    mean, total = parent, f32(0)
    for piece in pieces:
        if piece != NONE:
            squared_deg, _, exact = fit(parent, laths, piece, variants)
            found = evidence(laths, piece, squared_deg, usual_deg)
            mean, total = add_to(mean, exact, found), total + found
    return normalised(mean), total
