"""A real CNN bundle, trained in seconds on simulated images with no download."""

from phasewatch_train.ms_sigma.training import Options, train
from tests.support.micrographs import lab


def trained_cnn(folder):
    return train(lab(10), folder, Options(branch="random-filters", sweep=False))
