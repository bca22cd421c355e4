"""One self-contained page on how a labeler's training went."""

import copy
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from torch import nn

from phasewatch.files import write_file
from phasewatch.reports.page import figure_uri, render
from phasewatch_train.evaluation import training_figures as figures
from phasewatch_train.evaluation.explanation import agreement_on_features, predict, relevance_by_class
from phasewatch_train.labeler.history import History

TEMPLATE = Path(__file__).with_name("training_report.html")
ABLATION_COUNTS = (1, 2, 3, 4, 5, 6, 10)


def write_training_report(
    path: Path,
    history: History,
    classifier: nn.Sequential,
    class_names: Sequence[str],
    facts: Mapping[str, str],
) -> None:
    """Write the page of training diagnostics.

    The classifier takes the history's scaled features, and gives one logit for each code.
    """
    classifier = copy.deepcopy(classifier).cpu().eval()
    if len(set(class_names)) < len(class_names):
        class_names = [f"code {code} ({name})" for code, name in enumerate(class_names)]
    names = history.feature_names
    by_class = relevance_by_class(classifier, history.real)
    ranking = np.argsort(-np.mean(list(by_class.values()), axis=0))
    classes = predict(classifier, history.real)
    ablation = [
        (count, names[ranking[count - 1]], agreement_on_features(history.real, classes, ranking[:count]))
        for count in (*(count for count in ABLATION_COUNTS if count < len(names)), len(names))
    ]
    page = render(
        TEMPLATE,
        facts=facts,
        final=history.final,
        losses=figure_uri(figures.losses(history)),
        distances=figure_uri(figures.distances(history)),
        densities=figure_uri(figures.densities(history, ranking.tolist())),
        embeddings=figure_uri(figures.embeddings(history, class_names)),
        relevances=figure_uri(figures.relevances(by_class, names, class_names)),
        ablation=ablation,
        majority_percent=100 * np.bincount(classes).max() / len(classes),
    )
    write_file(path, page.encode())
