"""A field as a labeler sees it, from a measurement or from the store."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from phasewatch.constituents.labeler import Labeler, label_by_phase
from phasewatch.constituents.names import Constituent
from phasewatch.grains.feature_names import FEATURE_VERSION
from phasewatch.grains.measurement import Measurement, with_current_features
from phasewatch.samples.corrections import corrected_grains
from phasewatch.samples.field import Field
from phasewatch.store.maps import load_grain_table, load_measurement, load_phases
from phasewatch.store.store import Store


@dataclass(frozen=True)
class FieldRegions:
    features: NDArray[np.float32]
    points: NDArray[np.int32]
    indexed_as: NDArray[np.uint8]
    """As label_by_phase gives it."""
    corrected: Mapping[int, Constituent] = field(default_factory=dict)
    """The user's names, by region."""

    def labelled_by(self, labeler: Labeler) -> NDArray[np.uint8]:
        """The model's own names, without the corrections."""
        return labeler.label_regions(self.features, self.points, self.indexed_as).label


def measured_regions(measurement: Measurement, corrected: Mapping[int, Constituent] = {}) -> FieldRegions:
    grains = measurement.grains
    indexed_as = label_by_phase(grains.phase, measurement.scan.phases, measurement.settings)
    return FieldRegions(grains.features, grains.points, indexed_as, corrected)


def stored_regions(store: Store, stored: Field) -> FieldRegions:
    """Stale features are computed afresh. Otherwise the map's points are not read."""
    if stored.record.feature_version != FEATURE_VERSION:
        fresh = with_current_features(load_measurement(store, stored.id))
        grain_map = fresh.grains.grain_map
        corrected = {int(grain_map[each.row, each.column]): each.constituent for each in stored.corrections}
        return measured_regions(fresh, corrected)
    phase, points, features = load_grain_table(store, stored.id)
    indexed_as = label_by_phase(phase, load_phases(store, stored.id), stored.record.settings)
    return FieldRegions(features, points, indexed_as, corrected_grains(store, stored))
