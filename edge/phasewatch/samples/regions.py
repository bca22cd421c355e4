"""Loading a stored map's regions and their names, without the features or the points."""

from collections.abc import Sequence

from phasewatch.grains.features import Features
from phasewatch.grains.grains import Grains
from phasewatch.samples.corrections import Corrected, apply_corrections
from phasewatch.store.arrays import read_arrays
from phasewatch.store.labellings import MapLabels, load_labelling
from phasewatch.store.naming_actions import Correction
from phasewatch.store.store import Store


def load_names(store: Store, labels: MapLabels, corrections: Sequence[Correction]) -> Corrected:
    """Load regions and their names, without their features."""
    labelling = load_labelling(store, labels.measurement, labels.model, labels.head)
    return apply_corrections(load_regions(store, labels.measurement), labelling, corrections)


def load_regions(store: Store, measurement_id: str) -> Grains:
    """Load the regions with no feature columns. A large map's features take long to compute again."""
    folder = store.folder / "measurements" / measurement_id
    grain_map, phase, points = read_arrays(folder, "grain_map", "grain_phase", "grain_points").values()
    return Grains(grain_map, phase, points, Features.none(len(points)))
