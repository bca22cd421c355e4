"""The InfoGAN and the MLP, with their widths as parameters so that both methods share them."""

from itertools import pairwise

import torch
from torch import nn


def mlp(*widths: int) -> nn.Sequential:
    """Build dense layers with He initialisation and a ReLU between each two."""
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(widths):
        dense = nn.Linear(inputs, outputs)
        nn.init.kaiming_normal_(dense.weight, nonlinearity="relu")
        nn.init.zeros_(dense.bias)
        layers += [dense, nn.ReLU()]
    return nn.Sequential(*layers[:-1])


class InfoGan(nn.Module):
    """A generator, and a trunk that feeds both the real-or-generated head and Q, which recovers the code."""

    def __init__(
        self,
        features: int,
        codes: int,
        noise: int,
        generator: tuple[int, ...],
        trunk: tuple[int, ...],
        q: tuple[int, ...],
    ) -> None:
        super().__init__()
        self.codes, self.noise = codes, noise
        self.generator = mlp(noise + codes, *generator, features)
        self.discriminator = mlp(features, *trunk, 1)
        self.q = mlp(trunk[-1], *q, codes)

    def generate(self, codes: torch.Tensor) -> torch.Tensor:
        noise = torch.randn(len(codes), self.noise, device=codes.device)
        return self.generator(torch.cat([noise, nn.functional.one_hot(codes, self.codes).float()], 1))

    def discriminate(self, samples: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Give the (n,) logit of being real, and the (n, codes) logits of the code."""
        *trunk, head = self.discriminator
        for layer in trunk:
            samples = layer(samples)
        return head(samples).squeeze(1), self.q(samples)
