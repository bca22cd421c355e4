import numpy as np
import pytest

from phasewatch.constituents.spec import Input, LabelerSpec
from phasewatch.grains.feature_names import COLUMN
from phasewatch.grains.features import Features

SPEC = LabelerSpec((Input("points", 1, 2, 0.001, 900, 0.05), Input("map_p50_gam_deg", -1, 0.5, 0.1, 3)), ())


def expected(points, gam_deg):
    return np.column_stack(
        [(np.log(points.clip(0.001, 900) + 0.05) - 1) / 2, (gam_deg.clip(0.1, 3) + 1) / 0.5]
    )


@pytest.mark.parametrize("order", "CF")
def test_a_table_is_clipped_logged_and_scaled(order):
    table = np.random.default_rng(0).lognormal(0, 4, (7001, len(COLUMN))).astype(np.float32, order=order)
    wanted = expected(table[:, COLUMN["points"]], table[:, COLUMN["map_p50_gam_deg"]])
    np.testing.assert_allclose(SPEC.network_inputs(table), wanted, atol=2e-6)


@pytest.mark.parametrize("rows", [np.arange(200), np.array([199, 3, 3, 120]), np.array([], np.intp)], ids=len)
def test_a_feature_of_the_whole_map_goes_to_every_row(rows):
    points = np.arange(200, dtype=np.float32)
    features = Features(("points",), points[None], {"map_p50_gam_deg": 7})
    wanted = expected(points[rows], np.full(len(rows), 7))
    np.testing.assert_allclose(SPEC.inputs_of(features, rows), wanted, atol=2e-6)
