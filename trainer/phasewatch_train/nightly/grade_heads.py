"""A labeler as each grade would use it: with the grade's head fitted again, as a relabel does."""

import logging
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from phasewatch.constituents.labeler import Labeler
from phasewatch.constituents.labelling import Labelling
from phasewatch.constituents.teaching.head import Head
from phasewatch.errors import Damage
from phasewatch.operations.lessons import (
    Lesson,
    head_from,
    lesson_of,
    load_field_grains,
    teaching_fields,
    typical_of,
)
from phasewatch.samples.contents import Contents
from phasewatch.samples.grade import Grade
from phasewatch.store.store import Store
from phasewatch_train.data.fields import FieldRegions

log = logging.getLogger(__name__)


class TaughtLabeler:
    def __init__(self, store: Store, contents: Contents, labeler: Labeler) -> None:
        self._store, self._contents, self.labeler = store, contents, labeler
        self._heads: dict[tuple[str, object], Head | None] = {}

    def labelling(self, regions: FieldRegions, grade: Grade) -> Labelling:
        """Name a field of this grade, without the user's names for the field itself."""
        key = grade.key, grade.declared
        if key not in self._heads:
            self._heads[key] = head_from(list(self._lessons(grade)), grade.declared, self.labeler)
        return self.labeler.label_regions(
            regions.features, regions.points, regions.indexed_as, self._heads[key]
        )

    def constituents(self, regions: FieldRegions, grade: Grade) -> NDArray[np.uint8]:
        """Give each region's Constituent, or NOT_STEEL."""
        labelling = self.labelling(regions, grade)
        return np.where(labelling.excluded, labelling.code, labelling.label)

    def _lessons(self, grade: Grade) -> Iterator[Lesson]:
        for field, names in teaching_fields(self._contents.of_grade(grade)):
            try:
                grains = load_field_grains(self._store, field, self.labeler)
            except Damage as damage:
                log.warning("Passing over %s. %s", field.file, damage)
            else:
                yield lesson_of(grains, typical_of(grains), names)
