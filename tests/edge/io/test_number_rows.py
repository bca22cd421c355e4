import numpy as np
import pytest

from phasewatch.io.ebsd.number_rows import NumberColumn, format_rows


@pytest.mark.parametrize("decimals", [0, 1, 6])
def test_numbers_are_spelled_as_python_spells_them(decimals):
    rng = np.random.default_rng(0)
    values = (rng.choice([-1, 1], (300, 200)) * 10 ** rng.uniform(-7, 7, (300, 200))).astype(np.float32)
    kept = rng.random(values.shape) < 0.9
    text = b"".join(format_rows([NumberColumn(np.array(7)), NumberColumn(values, decimals)], kept, "\t"))
    assert text.decode().split("\r\n") == [
        *(f"7\t{each:z.{decimals}f}" for each in values[kept].tolist()),
        "",
    ]


def test_junk_that_fits_no_integer_is_still_a_large_number():
    junk = NumberColumn(np.array([[3e38, -3e38]], np.float32), 6)
    assert list(map(float, b"".join(format_rows([junk], np.ones((1, 2), bool), " ")).split())) == [
        1e12,
        -1e12,
    ]
