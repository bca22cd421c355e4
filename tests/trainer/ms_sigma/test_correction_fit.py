import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from phasewatch.errors import Refusal
from phasewatch.ms_sigma.correction import load_correction
from phasewatch.ms_sigma.thermodynamics import closed_form_ms_c
from phasewatch_train.cli.main import main
from phasewatch_train.ms_sigma.measured_ms import predict, read_measured, score


def simulated_table(path, rows, seed):
    """The closed form, a cobalt term that it lacks, and 5 K of scatter."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.uniform(0, [0.6, 2, 5], (rows, 3)).round(2), columns=["C", "Mn", "Co"])
    closed_form_c = [closed_form_ms_c(steel, 20) for steel in table.to_dict("records")]
    table.assign(Ms_K=273.15 + 10 * table.Co + closed_form_c + rng.normal(0, 5, rows), grain_um=20).to_csv(
        path
    )
    return path


def test_the_command_learns_what_the_closed_form_lacks(tmp_path):
    table, out = simulated_table(tmp_path / "a.csv", 400, 0), tmp_path / "fit.npz"
    result = CliRunner().invoke(
        main, ["ms-correction", str(table), "--out", str(out), "--credit", "A lab", "--no-score"]
    )
    assert result.exit_code == 0, result.output
    unseen = read_measured(simulated_table(tmp_path / "b.csv", 1500, 1))
    scored = score(unseen, predict(unseen, load_correction(out)))
    assert scored.mae_k < 5.5
    assert 88 < scored.coverage_percent < 99.5
    with np.load(out) as arrays:
        assert arrays["credit"] == "A lab"


def test_another_table_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("C,Ms_C\n0.2,400\n")
    with pytest.raises(Refusal, match="Ms_K"):
        read_measured(tmp_path / "a.csv")


def test_a_table_as_a_spreadsheet_saves_it_gives_the_same_numbers(tmp_path):
    clean = simulated_table(tmp_path / "a.csv", 60, 0)
    saved = tmp_path / "b.csv"
    saved.write_text("Dilatometry\n\n" + clean.read_text().lower().replace(",", ";").replace(".", ","))
    pd.testing.assert_frame_equal(read_measured(saved), read_measured(clean))
    saved.write_text(clean.read_text() + "60,0.2,high,0,600,20\n")
    with pytest.raises(Refusal, match=r"row 62 .* Mn is not a clear number"):
        read_measured(saved)


def test_the_shipped_fit_on_steels_of_measured_grain_size_that_it_never_saw(real_data):
    table = read_measured(real_data / "ms/ms_grain_size.csv")
    scored = score(table, predict(table))
    assert scored.declined_percent == 0
    assert scored.mae_k < 12
