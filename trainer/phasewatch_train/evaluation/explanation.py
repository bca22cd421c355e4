"""Which features a classifier's decisions rest on, found as in Kim et al. 2021, figures 10 and 11."""

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.ensemble import ExtraTreesClassifier
from torch import nn

STABILISER = 1e-6


@torch.no_grad()
def predict(classifier: nn.Sequential, grains: NDArray[np.float32]) -> NDArray[np.int64]:
    return classifier(torch.from_numpy(grains)).argmax(dim=1).numpy()


@torch.no_grad()
def relevance(classifier: nn.Sequential, grains: NDArray[np.float32]) -> NDArray[np.float32]:
    """Give (grains, features) layer-wise relevance for each grain's winning class, by the paper's eq. 9.

    As there, biases take no share, so a grain's relevances add up to its winning logit.
    """
    activation = torch.from_numpy(grains)
    linear_steps = []
    for layer in classifier:
        if isinstance(layer, nn.Linear):
            linear_steps.append((activation.double(), layer.weight.double()))
        activation = layer(activation)
    winner = nn.functional.one_hot(activation.argmax(dim=1), activation.shape[1])
    shares = (activation * winner).double()
    for inputs, weight in reversed(linear_steps):
        sums = inputs @ weight.T
        shares = inputs * ((shares / (sums + torch.where(sums < 0, -STABILISER, STABILISER))) @ weight)
    return shares.float().numpy()


def relevance_by_class(
    classifier: nn.Sequential, grains: NDArray[np.float32]
) -> dict[int, NDArray[np.float32]]:
    """Give each feature's mean share of a grain's absolute relevance, for each class of the classifier.

    Shares are averaged because eq. 9 divides by sums that are near zero for a few grains.
    """
    sizes = np.abs(relevance(classifier, grains))
    shares = sizes / sizes.sum(axis=1, keepdims=True).clip(min=STABILISER)
    classes = predict(classifier, grains)
    return {int(given): shares[classes == given].mean(axis=0) for given in np.unique(classes)}


def agreement_on_features(
    grains: NDArray[np.float32], classes: NDArray[np.int64], kept: NDArray[np.intp]
) -> float:
    """Give the percent of held-out grains that keep their class with a model of the kept features alone."""
    # Grains are drawn with repeats, and a repeat on both sides of the split would be looked up.
    _, distinct = np.unique(grains, axis=0, return_index=True)
    test, train = np.array_split(np.random.default_rng(0).permutation(distinct), [len(distinct) // 5 + 1])
    model = ExtraTreesClassifier(30, min_samples_leaf=3, random_state=0)
    model.fit(grains[train][:, kept], classes[train])
    return 100 * float(model.score(grains[test][:, kept], classes[test]))
