"""What each group of features gives. Needs PHASEWATCH_REAL_DATA, and trains four small starters.

python -m tests.benchmarks.labeler_ablation
"""

import os
import tempfile
from pathlib import Path

from phasewatch.constituents.labeler import Labeler
from phasewatch.grains.feature_names import FEATURE_NAMES, PAPER_FEATURES, VARIANT_FEATURES
from phasewatch_train.data.examples import simulated_table
from phasewatch_train.labeler.packaging import INPUT_FEATURES, write_labeler
from phasewatch_train.labeler.starter import train_network
from phasewatch_train.labeler.trained import score_on
from tests.benchmarks.measuring import print_rows
from tests.support.accuracy import REAL_MAPS, accuracy, real_map_shares
from tests.support.public_labs import ORDINARY_LABS, TROUBLED_LABS, public_lab

MAPS, STEPS = 8000, 8000
WITHOUT_VARIANTS = FEATURE_NAMES[: FEATURE_NAMES.index(VARIANT_FEATURES[0])]
GROUPS = {
    "the paper's features": PAPER_FEATURES,
    "with boundary angles, surroundings and the whole map": WITHOUT_VARIANTS,
    "with the misfit to variants": (*WITHOUT_VARIANTS, *VARIANT_FEATURES),
    "with like grains and the map's laths": FEATURE_NAMES,
}


def rows():
    real_data = Path(os.environ["PHASEWATCH_REAL_DATA"])
    table, held_out = simulated_table(0, range(MAPS)), simulated_table(0, range(MAPS, MAPS + 1000))
    ordinary, troubled = (
        [steel for lab in labs for steel in public_lab(real_data, lab).values()]
        for labs in (ORDINARY_LABS, TROUBLED_LABS)
    )
    for name, group in GROUPS.items():
        trained = train_network(table, [each for each in INPUT_FEATURES if each in group], STEPS, seed=0)
        with tempfile.TemporaryDirectory() as folder:
            labeler = Labeler(write_labeler(Path(folder, "bundle"), "ablation", trained, table, {}, {}))
        least = min(real_map_shares(real_data / file, known, labeler)[0] for file, known, _ in REAL_MAPS)
        yield (
            name,
            f"own simulation {score_on(trained, held_out)['area_accuracy']:.1f} % right",
            f"ordinary error {accuracy(ordinary, labeler).error:.1f}",
            f"troubled merged {accuracy(troubled, labeler).merged_error:.1f}",
            f"worst real map {least:.0f} %",
        )


if __name__ == "__main__":
    print_rows(rows())
