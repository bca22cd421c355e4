import pytest

from phasewatch.samples.statistics import pool
from phasewatch.samples.verdict import judge
from tests.support.coverage import percent_table


def steel(fields=5, scatter=0.0, **percent):
    tables = [
        percent_table(martensite=30 + scatter * (at - (fields - 1) / 2), **percent) for at in range(fields)
    ]
    return pool(tables, [1] * fields)


@pytest.mark.parametrize(
    ("pooled", "limits", "outcome", "reason"),
    [
        (steel(), (25, 35), "pass", "within"),
        (steel(), (33, None), "fail", "outside"),
        (steel(), (None, 27), "fail", "outside"),
        (steel(), (None, 31), "undecided", "labelling error"),
        (steel(), (None, 29), "undecided", "labelling error"),
        (steel(scatter=3), (25, 35), "undecided", "more fields"),
        (steel(unresolved=10), (25, 35), "undecided", "unresolved area"),
        (steel(unresolved=10), (38, None), "undecided", "unresolved area"),
        (steel(unresolved=10), (25, None), "pass", "within"),
        (steel(fields=4), (0, 100), "undecided", "4 of at least 5"),
        (steel(fields=4), (90, 100), "undecided", "4 of at least 5"),
        (None, (25, 35), "undecided", "0 of at least 5"),
    ],
)
def test_limits(pooled, limits, outcome, reason):
    verdict = judge(pooled, {"martensite": limits}, 2.0)
    assert verdict.outcome == outcome
    assert reason in verdict.checks[0].reason


def test_allowances_add_up():
    pooled = steel(scatter=1, unresolved=4)
    margin = pooled.ci95["martensite"] + 2
    check = judge(pooled, {"martensite": (0, 50)}, 2.0).checks[0]
    assert check.possible == pytest.approx((30 - margin, 34 + margin))


def test_one_failure_fails_and_one_doubt_leaves_undecided():
    assert judge(steel(), {"martensite": (29, 31), "ferrite": (90, None)}, 2.0).outcome == "fail"
    assert judge(steel(), {"martensite": (29, 31), "ferrite": (50, None)}, 2.0).outcome == "undecided"
    assert judge(steel(), {}, 2.0) is None


def test_the_labelers_error_bears_only_on_what_it_names():
    assert judge(steel(austenite=1), {"austenite": (None, 2)}, 3.0).outcome == "pass"
    assert judge(steel(), {"martensite": (5, 95)}, None).outcome == "undecided"
