"""Naming a map's regions: austenite and other phases by their index, the rest by the network."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from phasewatch.constituents.labelling import Labelling
from phasewatch.constituents.names import CONSTITUENTS, Constituent
from phasewatch.constituents.range_check import Regions, doubtful_islands, nameable
from phasewatch.constituents.spec import LabelerSpec
from phasewatch.errors import Refusal
from phasewatch.grains.feature_names import COLUMN, FEATURE_VERSION
from phasewatch.grains.measurement import Measurement
from phasewatch.io.ebsd.ebsd_map import UNINDEXED, Phase
from phasewatch.io.ebsd.iron import phases_with_role
from phasewatch.models.bundle import STARTER_DIR, Bundle, load_bundle
from phasewatch.models.runner import open_runner
from phasewatch.parallel import in_blocks
from phasewatch.settings import Settings

_BLOCK_GRAINS = 3000  # not a power of two, whose columns would collide in the cache when transposed
_NOT_STEEL_SHARE = 0.99
_MOST_DOUBT = 0.25
_WORTH_A_WARNING = 0.01
_NO_QUALITY = (
    "The map has no band contrast or image quality. Pearlite may be missed, and the other names are less "
    "sure. Export that channel too."
)


class Labeler:
    def __init__(self, bundle: Bundle) -> None:
        if bundle.manifest.kind != "labeler":
            raise Refusal(f"{bundle.folder} holds a {bundle.manifest.kind} model, where a labeler is needed.")
        self.bundle, self.spec = bundle, bundle.spec(LabelerSpec)
        if unknown := [each.feature for each in self.spec.inputs if each.feature not in COLUMN]:
            raise Refusal(
                f"The model {bundle.id} needs the feature {unknown[0]}, which this phasewatch does not "
                "compute. Upgrade phasewatch."
            )
        self.runner = open_runner(bundle)
        self._class_labels = np.array([CONSTITUENTS.index(name) for name in self.spec.classes], np.uint8)

    def label(self, measurement: Measurement) -> Labelling:
        """Name each region. An older measurement must first go through with_current_features."""
        assert measurement.feature_version == FEATURE_VERSION
        grains = measurement.grains
        indexed_as = label_by_phase(grains.phase, measurement.scan.phases, measurement.settings)
        return self.label_regions(grains.features, grains.points, indexed_as)

    def label_regions(
        self, features: NDArray[np.float32], points: NDArray[np.int32], indexed_as: NDArray[np.uint8]
    ) -> Labelling:
        """indexed_as is what label_by_phase gives."""
        regions, label = Regions(features, points), indexed_as.copy()
        confidence, warnings = np.ones(len(label), np.float32), []
        to_name = label == Constituent.UNRESOLVED
        grain_area = points * (regions["is_island"] == 0)
        other_area = grain_area[label == Constituent.OTHER].sum()
        if other_area > _NOT_STEEL_SHARE * grain_area.sum() and other_area > points[to_name].sum():
            label[to_name & (grain_area == 0)] = Constituent.OTHER  # a gap in nickel is no steel either
        to_name, out_of_range = nameable(regions, label)
        if out_of_range:
            reason = f"Of the bcc and unindexed area, {out_of_range}."
            warnings += _unresolved(points, label == Constituent.UNRESOLVED, reason)
        elif to_name.any():
            probabilities = self.probabilities(features, np.flatnonzero(to_name))
            best = probabilities.argmax(1)
            label[to_name], confidence[to_name] = (
                self._class_labels[best],
                probabilities[np.arange(len(best)), best],
            )
            warnings += _unsure(
                float(np.average(confidence[to_name], weights=points[to_name])), points, to_name
            )
            warnings += [] if regions["has_quality"][0] else [_NO_QUALITY]
        islands = doubtful_islands(regions, label)
        islands = islands[label[islands] != Constituent.UNRESOLVED]
        label[islands] = Constituent.UNRESOLVED
        warnings += _unresolved(
            points, islands, "It has no grains, and may be pores, dirt or unindexed martensite."
        )
        confidence[label == Constituent.UNRESOLVED] = 0
        return Labelling(self.bundle.id, label, confidence, tuple(warnings))

    def probabilities(self, features: NDArray[np.float32], rows: NDArray[np.intp]) -> NDArray[np.float32]:
        """(rows, classes), with no range check."""

        def run(start: int, stop: int) -> NDArray[np.float32]:
            return self.runner(self.spec.network_inputs(features, rows[start:stop]))

        return np.concatenate(in_blocks(run, len(rows) or 1, _BLOCK_GRAINS))


@cache
def starter_labeler() -> Labeler:
    return Labeler(load_bundle(STARTER_DIR))


def label_by_phase(
    region_phase: NDArray[np.uint8], phases: Sequence[Phase], settings: Settings
) -> NDArray[np.uint8]:
    """AUSTENITE or OTHER where the indexed phase settles it, and UNRESOLVED where the network is needed."""
    table = np.full(256, Constituent.OTHER, np.uint8)
    table[phases_with_role(phases, settings, "fcc")] = Constituent.AUSTENITE
    table[phases_with_role(phases, settings, "bcc")] = table[UNINDEXED] = Constituent.UNRESOLVED
    return table[region_phase]


def _unresolved(points: NDArray[np.int32], which: NDArray, reason: str) -> list[str]:
    share = points[which].sum() / points.sum()
    return [f"{share:.0%} of the area is unresolved. {reason}"] if share >= _WORTH_A_WARNING else []


def _unsure(mean_confidence: float, points: NDArray[np.int32], named: NDArray[np.bool_]) -> list[str]:
    doubt = (1 - mean_confidence) * points[named].sum() / points.sum()
    if doubt <= _MOST_DOUBT:
        return []
    return [f"The labeler is unsure: it expects {doubt:.0%} of this map to be misnamed. Check it by eye."]
