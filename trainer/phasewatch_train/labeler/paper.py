"""The method of Kim et al. 2021 as published: a plain InfoGAN, then an MLP trained on its samples.

Where the paper is silent, features are standardised for the InfoGAN, an "epoch" is one batch, the information
loss has weight 1, and the MLP's hidden layers are 50 wide.
"""

import copy
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, softplus

from phasewatch.errors import Refusal
from phasewatch.grains.feature_names import PAPER_FEATURES
from phasewatch_train.labeler.history import History
from phasewatch_train.labeler.networks import InfoGan, mlp
from phasewatch_train.progress import Progress, quietly
from phasewatch_train.torch_steps import descend, one_thread

STEPS = 30_000
BATCH = 512
LEARNING_RATE = 2e-4
ADAM_DECAYS = (0.5, 0.999)
TEST_SHARE = 0.2
CHECK_EVERY = 100
FEWEST_GRAINS = 50

CLASSIFIER_SAMPLES = 20_000
CLASSIFIER_STEPS = 600


@dataclass(frozen=True)
class PaperModel:
    gan: InfoGan
    classifier: nn.Sequential
    """From (features - offset) / scale to a logit for each code."""
    offset: NDArray[np.float32]
    scale: NDArray[np.float32]
    history: History
    test_accuracy: float
    """The MLP's, in percent of generated samples that it did not train on."""

    @torch.no_grad()
    def code_of(self, features: NDArray[np.float32]) -> NDArray[np.int64]:
        return self.classifier(torch.from_numpy((features - self.offset) / self.scale)).argmax(dim=1).numpy()


@one_thread()
def train_paper(
    features: NDArray[np.float32],
    codes: int,
    seed: int,
    steps: int = STEPS,
    progress: Progress = quietly,
) -> PaperModel:
    """Train the paper's networks. features is (grains, 19) in natural units, each grain once."""
    if len(features) < FEWEST_GRAINS:
        raise Refusal(
            f"The paper's method needs {FEWEST_GRAINS} grains or more, and there are {len(features)}."
        )
    torch.manual_seed(seed)
    offset, scale = standardisation(features)
    shuffled = np.random.default_rng(seed).permutation((features - offset) / scale)
    test, train = np.split(shuffled, [round(TEST_SHARE * len(shuffled))])
    history = History(PAPER_FEATURES, test)
    gan = InfoGan(features.shape[1], codes, noise=4, generator=(50, 50), trunk=(100, 50), q=(50, 20))
    _train_gan(gan, torch.from_numpy(train), history, steps, progress)
    classifier, test_accuracy = _train_classifier(gan)
    return PaperModel(gan, classifier, offset, scale, history, test_accuracy)


def standardisation(features: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Give each feature's offset and scale. A constant one, as without a quality channel, has scale 1."""
    offset, spread = features.mean(axis=0, dtype=np.float64), features.std(axis=0, dtype=np.float64)
    return offset.astype(np.float32), np.where(spread > 1e-6, spread, 1).astype(np.float32)


def _train_gan(gan: InfoGan, real: Tensor, history: History, steps: int, progress: Progress) -> None:
    """Phase I. Leaves the networks as they were at the least reconstruction error."""
    making = [*gan.generator.parameters(), *gan.q.parameters()]  # eq. 5: G and Q minimise, D maximises
    judge = torch.optim.Adam(gan.discriminator.parameters(), LEARNING_RATE, ADAM_DECAYS, fused=True)
    maker = torch.optim.Adam(making, LEARNING_RATE, ADAM_DECAYS, fused=True)
    for step in range(1, steps + 1):
        codes = torch.randint(gan.codes, (BATCH,))  # the uniform prior
        generated = gan.generate(codes)
        drawn = real[torch.randint(len(real), (BATCH,))]

        # softplus(-logit) and softplus(logit) are the binary cross-entropies for "real" and "generated".
        realness = gan.discriminator(torch.cat([drawn, generated.detach()]))
        discriminator_loss = softplus(-realness[:BATCH]).mean() + softplus(realness[BATCH:]).mean()
        descend(judge, discriminator_loss)

        realness, guesses = gan.discriminate(generated)
        generator_loss, information_loss = softplus(-realness).mean(), cross_entropy(guesses, codes)
        descend(maker, generator_loss + information_loss)

        if step % CHECK_EVERY == 0 or step == steps:
            losses = {
                "discriminator": discriminator_loss.item(),
                "generator": generator_loss.item(),
                "information": information_loss.item(),
            }
            point = history.record(step, losses, generated.detach().numpy(), codes.numpy())
            if history.kept is None or point.reconstruction_error < history.kept.reconstruction_error:
                history.kept, best_state = point, copy.deepcopy(gan.state_dict())
            progress("InfoGAN", step, steps)
    gan.load_state_dict(best_state)


def _train_classifier(gan: InfoGan) -> tuple[nn.Sequential, float]:
    """Phase II: three hidden layers, on generated samples scaled from 0 to 1 and split 8 to 2."""
    codes = torch.randint(gan.codes, (CLASSIFIER_SAMPLES,))
    generated = gan.generate(codes).detach()
    low, high = generated.aminmax(dim=0)
    span = (high - low).clamp(min=1e-6)
    samples = (generated - low) / span
    tested = round(TEST_SHARE * CLASSIFIER_SAMPLES)

    classifier = mlp(samples.shape[1], 50, 50, 50, gan.codes)
    weights = list(classifier.parameters())
    optimiser = torch.optim.Adam(weights, 3e-3, fused=True)
    for _ in range(CLASSIFIER_STEPS):
        batch = torch.randint(tested, CLASSIFIER_SAMPLES, (BATCH,))
        descend(optimiser, cross_entropy(classifier(samples[batch]), codes[batch]))

    with torch.no_grad():  # the first layer takes over the 0 to 1 scaling
        first_weight, first_bias = weights[:2]
        first_weight.div_(span)
        first_bias.sub_(first_weight @ low)
        right = classifier(generated[:tested]).argmax(dim=1) == codes[:tested]
    return classifier.eval(), 100 * right.float().mean().item()
