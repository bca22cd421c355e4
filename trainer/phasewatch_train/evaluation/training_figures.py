"""The diagnostics of Kim et al. 2021, figures 6 to 11, drawn from a training history."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from sklearn.manifold import TSNE

from phasewatch.rendering.colours import CONSTITUENT_COLOURS
from phasewatch_train.labeler.history import Checkpoint, History

WIDE_IN, HALF_IN = 10.0, 4.9
REAL_COLOUR, GENERATED_COLOUR = "#555555", "#c2410c"
EMBEDDED_SAMPLES = 400
SHOWN_FEATURES = 10


def losses(history: History) -> Figure:
    names = dict.fromkeys(name for point in history.checkpoints for name in point.losses)
    curves = {name: [point.losses.get(name, np.nan) for point in history.checkpoints] for name in names}
    return _over_steps(history, "loss", curves)


def distances(history: History) -> Figure:
    curves = {
        "reconstruction error": [point.reconstruction_error for point in history.checkpoints],
        "mean Wasserstein distance": [float(point.wasserstein.mean()) for point in history.checkpoints],
    }
    figure = _over_steps(history, "in scaled features", curves)
    figure.axes[0].set_yscale("log")
    return figure


def _over_steps(history: History, unit: str, curves: Mapping[str, Sequence[float]]) -> Figure:
    figure = Figure((HALF_IN, 3.2), layout="constrained")
    axes = figure.subplots()
    for name, values in curves.items():
        axes.plot([point.step for point in history.checkpoints], values, ".-", ms=2, lw=1, label=name)
    axes.set(xlabel="step", ylabel=unit)
    axes.legend(frameon=False)
    return figure


def densities(history: History, features: Sequence[int]) -> Figure:
    figure = Figure((WIDE_IN, 4.2), layout="constrained")
    first, final = history.checkpoints[0], history.final
    for axes, feature in zip(figure.subplots(2, 4).flat, features, strict=False):
        real = history.real[:, feature]
        low, high = np.percentile(real, [0.5, 99.5])
        grid = np.linspace(low - 0.5, high + 0.5, 120)
        axes.fill_between(grid, _density(real, grid), color=REAL_COLOUR, alpha=0.3, lw=0, label="real")
        for point, style in ((final, "-"), (first, ":")):
            density = _density(point.generated[:, feature], grid)
            axes.plot(grid, density, style, color=GENERATED_COLOUR, label=f"generated at step {point.step:,}")
        axes.set_title(
            f"{history.feature_names[feature]}\nWasserstein {final.wasserstein[feature]:.2f}", size=9
        )
        axes.set(yticks=[], ylim=(0, 1.4 * _density(real, grid).max()))
    figure.legend(
        *figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False
    )
    return figure


def _density(values: NDArray[np.float32], grid: NDArray[np.float64]) -> NDArray[np.float64]:
    """One kernel width serves all curves, so that they compare and a constant feature has one too."""
    width = np.ptp(grid) / 30
    return np.exp(-0.5 * ((grid[:, None] - values) / width) ** 2).mean(axis=1) / (width * np.sqrt(2 * np.pi))


def embeddings(history: History, class_names: Sequence[str]) -> Figure:
    figure = Figure((WIDE_IN, 3.6), layout="constrained")
    early = history.checkpoints[len(history.checkpoints) // 10]
    points: list[Checkpoint] = [history.checkpoints[0], early, history.final]
    for axes, point in zip(figure.subplots(1, 3), points, strict=True):
        real, generated = history.real[:EMBEDDED_SAMPLES], point.generated[:EMBEDDED_SAMPLES]
        places = TSNE(max_iter=400, random_state=0).fit_transform(np.concatenate([real, generated]))
        axes.scatter(
            *places[: len(real)].T, s=9, color=REAL_COLOUR, marker="x", lw=0.5, alpha=0.5, label="real"
        )
        for code, name in enumerate(class_names):
            own = places[len(real) :][point.codes[:EMBEDDED_SAMPLES] == code]
            axes.scatter(*own.T, s=9, color=_colour(name, code), lw=0, label=f"generated {name}")
        axes.set(title=f"step {point.step:,}", xticks=[], yticks=[])
    handles = figure.axes[0].get_legend_handles_labels()
    figure.legend(*handles, loc="outside lower center", ncols=5, frameon=False, markerscale=2)
    return figure


def relevances(
    by_class: Mapping[int, NDArray[np.float32]], feature_names: Sequence[str], class_names: Sequence[str]
) -> Figure:
    rows = (len(by_class) + 1) // 2
    figure = Figure((WIDE_IN, 2.6 * rows), layout="constrained")
    for place, (code, shares) in enumerate(by_class.items(), 1):
        axes = figure.add_subplot(rows, 2, place)
        top = np.argsort(shares)[-SHOWN_FEATURES:]
        axes.barh([feature_names[i] for i in top], 100 * shares[top], color=_colour(class_names[code], code))
        axes.set(title=class_names[code], xlabel="share of relevance, %")
        axes.tick_params(labelsize=8)
    return figure


def _colour(name: str, code: int) -> str:
    return CONSTITUENT_COLOURS.get(name, f"C{code}")
