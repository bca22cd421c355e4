import numpy as np
import pytest
import torch

from phasewatch.errors import Refusal
from phasewatch_train.evaluation import training_figures
from phasewatch_train.evaluation.explanation import predict, relevance, relevance_by_class
from phasewatch_train.evaluation.training_report import write_training_report
from phasewatch_train.labeler.networks import mlp
from phasewatch_train.labeler.paper import train_paper


@pytest.fixture(scope="module")
def grains():
    """Features that vary together, in units of very different size, one of them constant."""
    rng = np.random.default_rng(0)
    features = (10 + rng.normal(size=(600, 3)) @ rng.normal(size=(3, 19))) * np.geomspace(0.01, 1e4, 19)
    features[:, 5] = 0.7
    return features.astype(np.float32)


@pytest.fixture(scope="module")
def model(grains):
    return train_paper(grains, codes=2, seed=0, steps=600)


def test_the_networks_are_those_of_table_4(model):
    def widths(network):
        dense = [layer for layer in network if isinstance(layer, torch.nn.Linear)]
        return [dense[0].in_features, *(layer.out_features for layer in dense)]

    assert widths(model.gan.generator) == [4 + 2, 50, 50, 19]
    assert widths(model.gan.discriminator) == [19, 100, 50, 1]
    assert widths(model.gan.q) == [50, 50, 20, 2]
    assert len(widths(model.classifier)) == 1 + 3 + 1


def test_the_generator_learns_the_grains(model):
    first, final = model.history.checkpoints[0], model.history.final
    assert final.reconstruction_error < 0.6 * first.reconstruction_error


def test_the_mlp_recovers_the_codes_from_natural_units(model):
    final = model.history.final
    assert np.mean(model.code_of(final.generated * model.scale + model.offset) == final.codes) > 0.95
    assert model.test_accuracy > 95


def test_the_generator_of_least_reconstruction_error_is_kept(model):
    history = model.history
    assert [point.step for point in history.checkpoints] == [100, 200, 300, 400, 500, 600]
    assert history.final.reconstruction_error == min(
        point.reconstruction_error for point in history.checkpoints
    )
    assert len(history.real) == 120


def test_too_few_grains_are_refused(grains):
    with pytest.raises(Refusal, match="there are 9"):
        train_paper(grains[:9], codes=2, seed=0)


def test_the_report_stands_alone_and_has_every_diagnostic(model, tmp_path, monkeypatch):
    monkeypatch.setattr(training_figures, "EMBEDDED_SAMPLES", 40)
    write_training_report(
        tmp_path / "r.html", model.history, model.classifier, ["ferrite"] * 2, {"Store": "<b>"}
    )
    page = (tmp_path / "r.html").read_text()
    for heading in (
        "Losses",
        "reconstruction error",
        "Wasserstein",
        "densities",
        "t-SNE",
        "relevance",
        "ablation",
    ):
        assert heading in page
    assert page.count("src=") == page.count('src="data:image/png') == 5
    assert "&lt;b&gt;" in page


def test_relevance_is_conserved_and_falls_on_the_features_in_use():
    torch.manual_seed(0)
    classifier = mlp(5, 16, 16, 3)
    classifier[0].weight.data[:, :3] = 0
    grains = np.random.default_rng(0).normal(size=(200, 5)).astype(np.float32)
    logits = classifier(torch.from_numpy(grains)).detach().numpy()
    np.testing.assert_allclose(relevance(classifier, grains).sum(axis=1), logits.max(axis=1), atol=1e-3)
    by_class = relevance_by_class(classifier, grains)
    assert set(by_class) == set(predict(classifier, grains))
    assert all(shares[3:].sum() == pytest.approx(1) for shares in by_class.values())
