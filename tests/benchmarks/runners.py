"""Both networks on ONNX Runtime and, where a GPU is usable, on TensorRT."""

import tempfile
import timeit
from functools import partial
from pathlib import Path

import numpy as np

from phasewatch.models.bundle import STARTER_DIR, load_bundle
from phasewatch.models.engine_cache import build_and_cache
from phasewatch.models.gpu import allow_gpu, has_driver
from phasewatch.models.onnx_runner import OnnxRunner
from phasewatch.models.runner import open_runner
from tests.benchmarks.measuring import print_rows
from tests.support.trained_cnn import trained_cnn


def best_ms(work, *arguments):
    return f"{1e3 * min(timeit.repeat(partial(work, *arguments), number=1, repeat=5)):.2f} ms"


def rows():
    yield "looking for an NVIDIA driver", best_ms(has_driver), "not noticeable"
    with tempfile.TemporaryDirectory() as folder:
        cases = [
            ("labeler", load_bundle(STARTER_DIR), 20_000, "grains"),
            ("CNN", trained_cnn(Path(folder)), 12, "tiles"),
        ]
        for model, bundle, batch, unit in cases:
            inputs = [
                np.resize(values, (batch, *values.shape[1:])) for values in bundle.check_inputs().values()
            ]
            allow_gpu()
            what, chosen = f"{model}, {batch:,} {unit}", open_runner(bundle)
            yield f"{what}, ONNX Runtime", best_ms(OnnxRunner(bundle.network_path), *inputs), ""
            on_gpu = chosen.description.startswith("tensorrt")
            yield f"{what}, TensorRT", best_ms(chosen, *inputs) if on_gpu else "not run: no usable GPU", ""
            yield f"{model}, building its engine", best_ms(build_and_cache, bundle), ""


if __name__ == "__main__":
    print_rows(rows())
