"""A grade's head: a small correction on top of the labeler's probabilities. It needs no torch."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from phasewatch.constituents.names import BCC_CONSTITUENTS, FIRST_CLASS, Constituent, SteelClass
from phasewatch.constituents.spec import Input, LabelerSpec
from phasewatch.constituents.teaching.declared import Declared
from phasewatch.grains.features import Features

PROBABILITY_FLOOR = 1e-3
"""So that a few answers can overrule a labeler that is sure."""
TRUST = 0.7
"""The weight of the labeler's own opinion beside the answers. Stored heads were fitted with this value."""
FIRM_PROBABILITY = 0.9
BCC_CODES = np.array([Constituent[name.upper()] for name in BCC_CONSTITUENTS], np.uint8)
_LATHS = [BCC_CONSTITUENTS.index(name) for name in ("bainite", "martensite")]

Weights = tuple[tuple[float, ...], ...]
"""(terms, outputs). The terms are the inputs, then 1."""


class Taught(NamedTuple):
    code: NDArray[np.uint8]
    """(n,) a constituent or a class."""
    confidence: NDArray[np.float32]
    """(n,) probability of that code."""
    probabilities: NDArray[np.float32]
    """(n, 4) by BCC_CONSTITUENTS; zero for those that are not allowed."""
    undeclared: NDArray[np.bool_]
    """(n, 4) whether the region looks firmly like a constituent that is not allowed."""


@dataclass(frozen=True)
class Head:
    """Stored as JSON, so a field is never renamed."""

    declared: Declared
    inputs: tuple[Input, ...] = ()
    """The labeler's inputs, standardised on the grade's own grains."""
    weights: Weights = ()
    """Added to the log probabilities of the allowed constituents."""
    open_weights: Weights = ()
    """The same answers fitted with every constituent allowed, to see what the list may hide."""
    class_weights: Weights = ()
    """Tell the classes of each constituent apart."""

    @classmethod
    def untaught(cls, declared: Declared) -> Self:
        return cls(declared)

    @property
    def allowed(self) -> tuple[str, ...]:
        return self.declared.allowed

    @property
    def classes(self) -> tuple[SteelClass, ...]:
        return self.declared.classes

    def apply(self, probabilities: NDArray[np.float32], features: Features, rows: NDArray[np.intp]) -> Taught:
        """Name some of a map's regions, from the labeler's (rows, 4) probabilities for them."""
        terms = self.terms(features, rows)
        is_allowed = np.isin(BCC_CONSTITUENTS, self.allowed)
        taught = np.zeros_like(probabilities)
        taught[:, is_allowed] = _shifted(among(probabilities, is_allowed), terms, self.weights)
        undeclared = np.zeros(probabilities.shape, bool)
        if not is_allowed.all():
            undeclared = (_shifted(probabilities, terms, self.open_weights) > FIRM_PROBABILITY) & ~is_allowed
        code, sure = self._subdivided(BCC_CODES[taught.argmax(1)], terms)
        return Taught(code, sure * taught.max(1), taught, undeclared)

    def subdivide(
        self, code: NDArray[np.uint8], features: Features, rows: NDArray[np.intp]
    ) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
        """Give a class, and its probability, to rows whose constituent is known, such as austenite."""
        return self._subdivided(code, self.terms(features, rows))

    def terms(self, features: Features, rows: NDArray[np.intp]) -> NDArray[np.float32]:
        """Give (rows, inputs + 1) values for the weights to multiply."""
        ones = np.ones((len(rows), 1), np.float32)
        if not self.inputs:
            return ones
        return np.hstack([LabelerSpec(self.inputs, ()).inputs_of(features, rows), ones])

    def _subdivided(
        self, code: NDArray[np.uint8], terms: NDArray[np.float32]
    ) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
        """The constituent is settled first, so that classes do not change the five totals."""
        code, sure = code.copy(), np.ones(len(code), np.float32)
        parents = np.array([each.constituent for each in self.classes])
        for parent in np.unique(parents):
            own, members = np.flatnonzero(code == parent), np.flatnonzero(parents == parent)
            weights = np.array(self.class_weights or np.zeros((terms.shape[1], len(parents))))
            shares = softmax(terms[own] @ weights[:, members])
            code[own], sure[own] = FIRST_CLASS + members[shares.argmax(1)], shares.max(1)
        return code, sure


def among(probabilities: NDArray[np.float32], is_allowed: NDArray[np.bool_]) -> NDArray[np.float32]:
    """Keep the allowed columns of (n, 4) probabilities. If one kind of lath is, it takes all laths."""
    takes = np.eye(len(is_allowed), dtype=np.float32)
    if is_allowed[_LATHS].sum() == 1:
        takes[np.ix_(_LATHS, _LATHS)] = 1
    return probabilities @ takes[:, is_allowed]


def labeler_scores(probabilities: NDArray[np.floating]) -> NDArray[np.floating]:
    """Turn the labeler's (n, k) probabilities into the scores to which a head adds its own."""
    return TRUST * np.log(np.maximum(_normalised(probabilities), PROBABILITY_FLOOR))


def softmax(scores: NDArray[np.floating]) -> NDArray[np.floating]:
    return _normalised(np.exp(scores - scores.max(1, keepdims=True)))


def _normalised(shares: NDArray[np.floating]) -> NDArray[np.floating]:
    shares = shares + np.float32(1e-30)
    return shares / shares.sum(1, keepdims=True)


def _shifted(
    probabilities: NDArray[np.float32], terms: NDArray[np.float32], weights: Weights
) -> NDArray[np.floating]:
    if not weights:
        return _normalised(probabilities)
    return softmax(labeler_scores(probabilities) + terms @ np.array(weights, np.float32))
