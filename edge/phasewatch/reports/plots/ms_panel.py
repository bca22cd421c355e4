"""Ms^σ as a plot's panel. The two kinds are of different austenites, and never share a plot."""

from phasewatch.rendering.series_plot import Panel, Point, Position
from phasewatch.samples.sample import Sample


def ms_panels(placed: list[tuple[Sample, Position]], kind: str | None) -> list[Panel]:
    points = [
        Point(s.name, x, s.ms.ms_sigma_c, s.ms.interval_c) for s, x in placed if s.ms.ms_sigma_c is not None
    ]
    return [Panel("Ms^σ", "°C", "#cc79a7", points)] if points else []
