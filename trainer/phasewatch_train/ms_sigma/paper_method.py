"""The network of Wang et al. (2022), from scratch: first the convolutions, then the dense layers.

The paper leaves out the filter counts, activation, pooling and loss, so those are ours.
"""

import time
from collections.abc import Callable, Iterable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from phasewatch.ms_sigma.cnn_spec import NUMBER_NAMES
from phasewatch_train.ms_sigma.dataset import Dataset
from phasewatch_train.ms_sigma.network import (
    Contrast,
    Examples,
    Ratio,
    Scaling,
    Views,
    extract_features,
    turn_and_mirror,
)
from phasewatch_train.torch_steps import descend

_FILTERS = (8, 16, 32)
_NEURONS = 1024
_DROPOUT = 0.6
_HEAD_RATE = 1e-4
_BRANCH_RATE = 2e-3  # the paper's 1e-4 would need hours on a CPU
_MOST_BRANCH_STEPS, _MOST_HEAD_STEPS = 5000, 1500


def convolutions() -> nn.Sequential:
    """Six 3 x 3 convolutions and three pooling layers."""
    layers: list[nn.Module] = [Contrast()]
    for before, after in zip((1, *_FILTERS), _FILTERS, strict=False):
        for inputs in (before, after):
            layers += [nn.Conv2d(inputs, after, 3, padding=1, bias=False), nn.BatchNorm2d(after), nn.ReLU()]
        layers.append(nn.MaxPool2d(2))
    branch = nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten())
    return branch.to(memory_format=torch.channels_last)


class SplicedHead(nn.Module):
    def __init__(self, ratio: Ratio) -> None:
        super().__init__()
        widths = zip((_FILTERS[-1], len(NUMBER_NAMES)), ratio, strict=True)
        self.modes = nn.ModuleList(
            nn.Linear(inputs, _NEURONS * share // 8) for inputs, share in widths if share
        )
        self.dense = nn.Sequential(
            *(nn.ReLU(), nn.Linear(_NEURONS, _NEURONS)),
            *(nn.ReLU(), nn.Linear(_NEURONS, _NEURONS)),
            *(nn.ReLU(), nn.Dropout(_DROPOUT), nn.Linear(_NEURONS, 1)),
        )

    def forward(self, features: Tensor, numbers: Tensor) -> Tensor:
        spliced = [mode(values) for mode, values in zip(self.modes, (features, numbers), strict=False)]
        return self.dense(torch.cat(spliced, dim=1))[:, 0]


class PaperMethod:
    name = "paper"

    def __init__(self, branch_s: float, head_s: float) -> None:
        """Each fit stops after its time."""
        self._branch_s, self._head_s = branch_s, head_s

    def fit_branch(self, data: Dataset, training_tiles: NDArray[np.bool_]) -> Views:
        branch, readout = convolutions(), nn.Linear(_FILTERS[-1], 1)
        chosen = np.flatnonzero(training_tiles)
        target_c = torch.tensor(data.target_c[data.tile_specimen[chosen]], dtype=torch.float32)
        target = Scaling(target_c, 1.0)(target_c)

        def misses() -> Tensor:
            batch = torch.randint(len(chosen), (8,))
            tiles = [turn_and_mirror(torch.from_numpy(data.tiles[chosen[index]])[None]) for index in batch]
            return readout(branch(torch.stack(tiles).float()))[:, 0] - target[batch]

        parameters = [*branch.parameters(), *readout.parameters()]
        _fit(misses, parameters, _BRANCH_RATE, _MOST_BRANCH_STEPS, self._branch_s)
        return extract_features(branch, data.tiles)

    def fit_head(self, examples: Examples, ratio: Ratio) -> nn.Module:
        head = SplicedHead(ratio)

        def misses() -> Tensor:
            batch = torch.randint(len(examples.target), (64,))
            return head(examples.features[batch], examples.numbers[batch]) - examples.target[batch]

        _fit(misses, head.parameters(), _HEAD_RATE, _MOST_HEAD_STEPS, self._head_s)
        return head


def _fit(
    misses: Callable[[], Tensor], parameters: Iterable[Tensor], rate: float, steps: int, limit_s: float
) -> None:
    optimiser = torch.optim.Adam(parameters, lr=rate, fused=True)
    deadline = time.monotonic() + limit_s
    for _ in range(steps):
        descend(optimiser, misses().square().mean())
        if time.monotonic() > deadline:
            break
