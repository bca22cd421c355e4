"""How often the 95 % interval holds a simulated sample's true mean."""

from tests.benchmarks.measuring import print_rows
from tests.support.coverage import coverage_percent, coverage_when_advised

TRIALS = 4000
TARGET = "92 to 98 %"
FIELDS = {
    "equal fields": {},
    "areas over 10:1": {"area_ratio": 10},
    "areas over 10:1, large ones steadier": {"area_ratio": 10, "steadier_when_large": True},
}


def rows():
    for mean, deviation in ((30, 3), (2, 1)):
        for kind, fields in FIELDS.items():
            found = (f"{coverage_percent(TRIALS, n, mean, deviation, **fields):.1f}" for n in (3, 5, 10, 30))
            yield f"{mean} ± {deviation} %, {kind}; 3, 5, 10, 30 fields", ", ".join(found) + " %", TARGET
    for mean, deviation in ((30, 0.3), (30, 0.6), (30, 1), (30, 1.5), (30, 2), (30, 3), (2, 0.5), (2, 1)):
        for kind in list(FIELDS)[:2]:
            covered, taken = coverage_when_advised(TRIALS // 2, mean, deviation, **FIELDS[kind])
            what = f"{mean} ± {deviation} %, {kind}, stopping when advised"
            yield what, f"{covered:.1f} % after {taken:.0f} fields", TARGET


if __name__ == "__main__":
    print_rows(rows())
