"""The anchored InfoGAN, and the MLP that learns from its samples and from the anchors.

The paper's InfoGAN has a uniform code prior, which cuts the commonest constituent in two, and nameless
codes. Here the prior is learned, and Q also learns anchors: grains whose constituent is taken as known.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn.functional import cross_entropy, softplus

from phasewatch_train.data.examples import CLASSES
from phasewatch_train.labeler.history import History
from phasewatch_train.labeler.networks import InfoGan
from phasewatch_train.progress import Progress
from phasewatch_train.torch_steps import descend, one_thread

_GAN_BATCH, _MLP_BATCH = 256, 512
_RECORD_EVERY = 100
_SURE = 0.95


def training_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


class Pool:
    """Network inputs with their target shares, drawn by weight."""

    def __init__(
        self, inputs: NDArray[np.float32], targets: NDArray[np.floating], weight: NDArray[np.floating]
    ) -> None:
        device = training_device()
        self.inputs = torch.as_tensor(inputs, device=device)
        self.targets = torch.as_tensor(targets, dtype=torch.float32, device=device)
        self._ends = torch.as_tensor(
            np.cumsum(weight, dtype=np.float64) / weight.sum(dtype=np.float64), device=device
        )

    def draw(self, count: int) -> tuple[torch.Tensor, torch.Tensor]:
        marks = torch.rand(count, dtype=torch.float64, device=self._ends.device)
        rows = torch.searchsorted(self._ends, marks).clamp(max=len(self._ends) - 1)
        return self.inputs[rows], self.targets[rows]


Mixture = Sequence[tuple[Pool, float]]
"""Pools, each with its share of a batch."""


def draw_mixture(mixture: Mixture, count: int) -> tuple[torch.Tensor, torch.Tensor]:
    total = sum(share for _, share in mixture)
    inputs, targets = zip(*(pool.draw(round(count * share / total)) for pool, share in mixture), strict=True)
    return torch.cat(inputs), torch.cat(targets)


@dataclass(frozen=True)
class TrainedGan:
    gan: InfoGan
    prior: torch.Tensor
    history: History

    @torch.no_grad()
    def samples(self, count: int, judge: nn.Module | None = None) -> Pool:
        """Generate grains, less those that Q takes for another code, or that the judge is unsure of."""
        codes = torch.multinomial(self.prior, count, replacement=True)
        generated = self.gan.generate(codes)
        agreed = self.gan.discriminate(generated)[1].argmax(1) == codes
        if judge:
            agreed &= judge.to(codes.device)(generated).softmax(1).gather(1, codes[:, None])[:, 0] > _SURE
        return Pool(
            generated.cpu().numpy(), np.eye(CLASSES)[codes.cpu().numpy()], agreed.cpu().numpy() + 1e-9
        )


@one_thread()
def train_infogan(
    real: Pool, anchors: Mixture, feature_names: Sequence[str], steps: int, progress: Progress
) -> TrainedGan:
    device = real.inputs.device
    gan = InfoGan(len(feature_names), CLASSES, noise=16, generator=(96, 96), trunk=(96, 96), q=(48,)).to(
        device
    )
    critic = [*gan.discriminator.parameters(), *gan.q.parameters()]
    critic_optimiser = torch.optim.Adam(critic, 1e-3, betas=(0.5, 0.999), fused=True)
    generator_optimiser = torch.optim.Adam(gan.generator.parameters(), 5e-4, betas=(0.5, 0.999), fused=True)
    prior = torch.full((CLASSES,), 1 / CLASSES, device=device)
    history = History(feature_names, real.draw(2000)[0].cpu().numpy())
    for step in range(1, steps + 1):
        codes = torch.multinomial(prior + 0.005, _GAN_BATCH, replacement=True)
        generated, (anchor_inputs, anchor_targets) = gan.generate(codes), draw_mixture(anchors, _GAN_BATCH)
        # A little blur keeps the critic from winning on features that take only a few values.
        shown = torch.cat([real.draw(_GAN_BATCH)[0], generated.detach()])
        realness, code_logits = gan.discriminate(
            torch.cat([shown + 0.2 * torch.randn_like(shown), anchor_inputs])
        )
        real_rows, generated_rows, anchor_rows = (
            slice(_GAN_BATCH),
            slice(_GAN_BATCH, len(shown)),
            slice(len(shown), None),
        )
        losses = {
            "discriminator": softplus(-realness[real_rows]).mean()
            + softplus(realness[generated_rows]).mean(),
            "information": 0.2 * cross_entropy(code_logits[generated_rows], codes),
            "anchor": cross_entropy(code_logits[anchor_rows], anchor_targets),
        }
        descend(critic_optimiser, torch.stack(list(losses.values())).sum())
        prior = prior.lerp(code_logits[real_rows].detach().softmax(1).mean(0), 0.01)

        realness, code_logits = gan.discriminate(generated + 0.2 * torch.randn_like(generated))
        losses["generator"] = softplus(-realness).mean() + cross_entropy(code_logits, codes)
        descend(generator_optimiser, losses["generator"])
        if step % _RECORD_EVERY == 0 or step == steps:
            values = {name: loss.item() for name, loss in losses.items()}
            history.record(step, values, generated.detach().cpu().numpy(), codes.cpu().numpy())
            progress("InfoGAN", step, steps)
    return TrainedGan(gan, prior, history)


@one_thread()
def train_classifier(
    classifier: nn.Sequential,
    mixture: Mixture,
    steps: int,
    rate: float,
    jitter: Sequence[float],
    progress: Progress,
) -> None:
    """Train the MLP in place.

    Each input is jittered by its own deviation, which stops the network from leaning on any one detail.
    """
    classifier.to(training_device())
    deviation = torch.tensor(jitter, device=training_device())
    optimiser = torch.optim.AdamW(classifier.parameters(), rate, weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    for step in range(1, steps + 1):
        inputs, targets = draw_mixture(mixture, _MLP_BATCH)
        descend(optimiser, cross_entropy(classifier(inputs + deviation * torch.randn_like(inputs)), targets))
        schedule.step()
        if step % _RECORD_EVERY == 0 or step == steps:
            progress("MLP", step, steps)
    classifier.cpu()
