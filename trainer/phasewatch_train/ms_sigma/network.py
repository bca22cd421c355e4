"""What every dual-mode network shares: scaling, the splicing of two modes, and augmentation."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torchvision.transforms import v2

from phasewatch.ms_sigma.cnn_spec import NUMBER_NAMES, tolerance
from phasewatch_train.ms_sigma.dataset import Dataset, Indices

Ratio = tuple[int, int]
"""Image to number neurons, in eighths."""
EQUAL: Ratio = (4, 4)
IMAGE_ONLY: Ratio = (8, 0)
SWEEP: tuple[Ratio, ...] = tuple((image, 8 - image) for image in range(1, 8))

turn_and_mirror = v2.Compose(
    [
        v2.RandomChoice([v2.RandomRotation((angle, angle)) for angle in (0, 90, 180, 270)]),
        v2.RandomHorizontalFlip(),
    ]
)


class Contrast(nn.Module):
    """Takes out each tile's brightness and contrast, which are the operator's settings."""

    def forward(self, tiles: Tensor) -> Tensor:
        centred = tiles - tiles.mean((2, 3), keepdim=True)
        return centred / ((centred * centred).mean((2, 3), keepdim=True) + 1e-2).sqrt()


@dataclass(frozen=True)
class Views:
    """An image branch's features of every tile upright, in order, and then of some turned or mirrored."""

    branch: nn.Module
    features: Tensor
    tile: Indices
    turned: NDArray[np.bool_]


@torch.no_grad()
def extract_features(branch: nn.Module, tiles: NDArray[np.uint8]) -> Views:
    branch.eval()
    tile = np.r_[np.arange(len(tiles)), np.arange(0, len(tiles), 2)]
    turned = np.arange(len(tile)) >= len(tiles)
    features = []
    for index, is_turned in zip(tile, turned, strict=True):  # one at a time stays in the processor's cache
        view = torch.from_numpy(tiles[index])[None, None]
        features.append(branch((turn_and_mirror(view) if is_turned else view).float()))
    return Views(branch, torch.cat(features), tile, turned)


@dataclass(frozen=True)
class Examples:
    """Standardised, a row per view."""

    features: Tensor
    numbers: Tensor
    target: Tensor
    image: Indices
    """The turned views of an image count as another image."""
    piece: Indices


class Method(Protocol):
    name: str

    def fit_branch(self, data: Dataset, training_tiles: NDArray[np.bool_]) -> Views: ...

    def fit_head(self, examples: Examples, ratio: Ratio) -> nn.Module:
        """A module from features and numbers to the target, all standardised."""


class Scaling(nn.Module):
    offset: Tensor
    scale: Tensor

    def __init__(self, values: Tensor, least_scale: Tensor | float) -> None:
        super().__init__()
        self.register_buffer("offset", values.mean(0))
        self.register_buffer("scale", values.std(0).clamp(min=least_scale))

    def forward(self, values: Tensor) -> Tensor:
        return (values - self.offset) / self.scale


def number_scaling(numbers: Tensor) -> Scaling:
    """Standardise the numbers. The least scale keeps the rounding of a constant from counting."""
    return Scaling(numbers, torch.tensor([float(tolerance(name)) for name in NUMBER_NAMES]))


class DualModeNetwork(nn.Module):
    def __init__(
        self, method: Method, data: Dataset, views: Views, training: NDArray[np.bool_], ratio: Ratio
    ) -> None:
        """Fits the head to the views of the training tiles."""
        super().__init__()
        chosen = training[views.tile]
        tile = views.tile[chosen]
        specimen = data.tile_specimen[tile]
        features, numbers = views.features[torch.from_numpy(chosen)], torch.from_numpy(data.numbers[specimen])
        target_c = torch.tensor(data.target_c[specimen], dtype=torch.float32)
        self.branch = views.branch
        self.features = Scaling(features, 0.2 * features.std(0).mean() + 1e-6)
        self.numbers = number_scaling(numbers)
        self.target = Scaling(target_c, 1.0)
        image = 2 * data.tile_image[tile] + views.turned[chosen]
        scaled = self.features(features), self.numbers(numbers), self.target(target_c)
        self.head = method.fit_head(Examples(*scaled, image, data.pieces[specimen]), ratio).eval()

    def forward(self, tiles: Tensor, numbers: Tensor) -> Tensor:
        return self.from_features(self.branch(tiles), numbers)

    def from_features(self, features: Tensor, numbers: Tensor) -> Tensor:
        """(tiles, 2): Ms^σ in °C, and novelty, which is about 1 for textures like those of training."""
        features = self.features(features)
        ms_sigma_c = self.head(features, self.numbers(numbers)) * self.target.scale + self.target.offset
        return torch.stack([ms_sigma_c, (features * features).mean(1)], dim=1)
