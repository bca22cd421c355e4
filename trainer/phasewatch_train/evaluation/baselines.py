"""The paper's method and its six baselines (Kim et al. 2021, table 6), as ways to cluster one steel's grains.

Each is given the 19 features and, as in the paper, the number of constituents. The paper states no settings
for the baselines, so these are ours. None of them looks at the truth.
"""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.cluster import DBSCAN, KMeans
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

from phasewatch_train.labeler.networks import mlp
from phasewatch_train.labeler.paper import BATCH, train_paper
from phasewatch_train.torch_steps import descend, one_thread

Grains = NDArray[np.float32]
"""(grains, features), standardised."""
Clusterer = Callable[[Grains, int, int], NDArray[np.integer]]
"""From grains, a number of clusters and a seed to each grain's cluster."""

REDUCED_DIMENSIONS = 3
REDUCTION_STEPS = 500
CORE_NEIGHBOURS = 10
DENSITY_SAMPLE = 3000
"""DBSCAN's memory grows with the square of the grains."""


def k_means(grains: Grains, count: int, seed: int) -> NDArray[np.integer]:
    return KMeans(count, n_init=5, random_state=seed).fit_predict(grains)


def gaussian_mixture(grains: Grains, count: int, seed: int) -> NDArray[np.integer]:
    return GaussianMixture(count, reg_covar=1e-4, random_state=seed).fit_predict(grains.astype(np.float64))


def dbscan(grains: Grains, count: int, seed: int) -> NDArray[np.integer]:
    """Cluster with the radius that gives the most even clusters. Grains outside them join the nearest."""
    sample = np.random.default_rng(seed).permutation(grains)[:DENSITY_SAMPLE]
    reach = NearestNeighbors(n_neighbors=CORE_NEIGHBOURS).fit(sample).kneighbors(sample)[0][:, -1]
    radii = np.quantile(reach, np.linspace(0.1, 0.9, 9)).clip(min=1e-6)
    tries = [DBSCAN(radius, min_samples=CORE_NEIGHBOURS).fit_predict(sample) for radius in radii]

    def sizes(clusters: NDArray[np.intp]) -> NDArray[np.intp]:
        return np.bincount(clusters[clusters >= 0], minlength=count)

    clusters = max(tries, key=lambda tried: sorted(sizes(tried))[-count:])
    kept = np.isin(clusters, np.argsort(-sizes(clusters))[:count])
    _, renumbered = np.unique(clusters[kept], return_inverse=True)
    return KNeighborsClassifier(1).fit(sample[kept], renumbered).predict(grains)


def pca_dbscan(grains: Grains, count: int, seed: int) -> NDArray[np.integer]:
    return dbscan(PCA(REDUCED_DIMENSIONS, random_state=seed).fit_transform(grains), count, seed)


@one_thread()
def autoencoder_dbscan(grains: Grains, count: int, seed: int) -> NDArray[np.integer]:
    torch.manual_seed(seed)
    rows = torch.from_numpy(grains)
    encoder = mlp(grains.shape[1], 50, REDUCED_DIMENSIONS)
    autoencoder = torch.nn.Sequential(encoder, mlp(REDUCED_DIMENSIONS, 50, grains.shape[1]))
    optimiser = torch.optim.Adam(autoencoder.parameters(), 3e-3, fused=True)
    for _ in range(REDUCTION_STEPS):
        batch = rows[torch.randint(len(rows), (BATCH,))]
        descend(optimiser, torch.nn.functional.mse_loss(autoencoder(batch), batch))
    return dbscan(encoder(rows).detach().numpy(), count, seed)


def gan_dbscan(grains: Grains, count: int, seed: int) -> NDArray[np.integer]:
    """Cluster by DBSCAN on what a GAN has learnt.

    With one code, an InfoGAN is a plain GAN. Its discriminator's last hidden layer is clustered.
    """
    discriminator = train_paper(grains, 1, seed, REDUCTION_STEPS).gan.discriminator
    return pca_dbscan(discriminator[:-1](torch.from_numpy(grains)).detach().numpy(), count, seed)


def paper_infogan(steps: int) -> Clusterer:
    return lambda grains, count, seed: train_paper(grains, count, seed, steps).code_of(grains)


BASELINES: dict[str, Clusterer] = {
    "k-means": k_means,
    "Gaussian mixture": gaussian_mixture,
    "DBSCAN": dbscan,
    "PCA + DBSCAN": pca_dbscan,
    "autoencoder + DBSCAN": autoencoder_dbscan,
    "GAN + DBSCAN": gan_dbscan,
}
