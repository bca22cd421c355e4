"""Drawing checks: random points, each with a known chance, to be named without the labeler's opinion."""

import numpy as np
from numpy.typing import NDArray

from phasewatch.grains.grains import NO_GRAIN
from phasewatch.operations.questioning import Questioning
from phasewatch.samples.field import Field
from phasewatch.samples.loading import stored_labelling
from phasewatch.store.maps import load_grain_map
from phasewatch.store.naming_actions import Question

LEAST_DOUBT = 0.04
EDGE_DOUBT = 0.15
"""Most errors lie where two names meet, so such points are drawn more often and weigh less."""


class Checking(Questioning):
    @property
    def earlier(self) -> int:
        """The checks that the sample had before."""
        return sum(
            given.answer.question.is_check for field in self.fields.values() for given in field.answers
        )

    def draw(self, count: int) -> list[Question]:
        """Draw points in random order, so that those answered first are a fair sample too."""
        fields = list(self.fields.values())
        areas_um2 = np.array([field.share * field.record.area_um2 for field in fields])
        numbers = self._rng.multinomial(count, areas_um2 / areas_um2.sum())
        questions = [
            each for at in np.flatnonzero(numbers) for each in self._draw_in(fields[at], numbers[at])
        ]
        return [questions[at] for at in self._rng.permutation(count)]

    def _draw_in(self, field: Field, count: int) -> list[Question]:
        labelling = stored_labelling(self._store, field)
        density = check_density(load_grain_map(self._store, field.id), labelling.code, labelling.confidence)
        ends = np.cumsum(density, dtype=np.float64)
        drawn = np.searchsorted(ends, self._rng.random(count) * ends[-1], "right")
        return [
            self._question(field.id, row, column, round(1 / float(density[row, column]), 4))
            for row, column in (divmod(each, density.shape[1]) for each in drawn.tolist())
        ]


def check_density(
    grain_map: NDArray[np.int32], code: NDArray[np.uint8], confidence: NDArray[np.float32]
) -> NDArray[np.float32]:
    """Give each point's (rows, columns) chance of being drawn, as a multiple of the mean."""
    names, is_edge = code[grain_map], np.zeros(grain_map.shape, bool)
    for names_along, edge_along in ((names, is_edge), (names.T, is_edge.T)):
        differs = names_along[1:] != names_along[:-1]
        edge_along[1:] |= differs
        edge_along[:-1] |= differs
    density = np.sqrt((1 + LEAST_DOUBT - confidence)[grain_map] + is_edge * np.float32(EDGE_DOUBT))
    measured = grain_map != NO_GRAIN
    return density * measured / density[measured].mean()
