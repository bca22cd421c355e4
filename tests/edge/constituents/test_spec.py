import numpy as np
import pytest

from phasewatch.constituents.spec import Input, LabelerSpec
from phasewatch.grains.feature_names import COLUMN


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("rows", [None, np.array([7000, 3, 3, 120]), np.array([], np.intp)], ids=str)
def test_inputs_are_clipped_logged_and_scaled(order, rows):
    table = np.random.default_rng(0).lognormal(0, 4, (7001, len(COLUMN))).astype(np.float32, order=order)
    spec = LabelerSpec((Input("points", 1, 2, 0.001, 900, 0.05), Input("gam_deg", -1, 0.5, 0.1, 3)), ())
    taken = table if rows is None else table[rows]
    expected = np.column_stack(
        [
            (np.log(taken[:, COLUMN["points"]].clip(0.001, 900) + 0.05) - 1) / 2,
            (taken[:, COLUMN["gam_deg"]].clip(0.1, 3) + 1) / 0.5,
        ]
    )
    np.testing.assert_allclose(spec.network_inputs(table, rows), expected, atol=2e-6)
