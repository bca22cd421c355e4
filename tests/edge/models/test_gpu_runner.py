"""The runner's logic, against a stand-in for the GPU. test_real_tensorrt.py uses the real libraries."""

import gc
import sys

import numpy as np
import pytest

from phasewatch.models import engine_builder, engine_cache
from phasewatch.models.bundle import CHECK_FILE
from phasewatch.models.onnx_runner import OnnxRunner
from phasewatch.models.runner import open_runner
from tests.support.fake_gpu import cudaError_t, install_fake_gpu
from tests.support.networks import linear_bundle, linear_inputs


@pytest.fixture(params=[engine_builder.FULL, engine_builder.RTX])
def tensorrt(request, monkeypatch, tmp_path):
    monkeypatch.setenv("PHASEWATCH_ENGINE_CACHE", str(tmp_path / "engines"))
    monkeypatch.setattr(engine_builder, "VALUES_PER_BATCH", 800)  # 100 rows
    yield install_fake_gpu(monkeypatch, request.param)
    gc.collect()


@pytest.fixture
def bundle(tmp_path):
    return linear_bundle(tmp_path / "bundle")


def assert_right(runner, bundle, rows=17):
    inputs = linear_inputs(rows)
    np.testing.assert_allclose(
        runner(*inputs), OnnxRunner(bundle.network_path)(*inputs), atol=1e-6, strict=True
    )


def cached_engines():
    return sorted(engine_cache.cache_dir().glob("*.engine"))


def test_any_batch_runs_on_the_gpu_in_the_same_buffers(tensorrt, bundle):
    runner = open_runner(bundle)
    for rows in (0, 1, 100, 101, 350, 3):
        assert_right(runner, bundle, rows)
    assert runner.description == f"{tensorrt.__name__} 1.0 on Fake RTX 1/2"
    assert tensorrt.cuda.allocations == 3


def test_kernels_are_compiled_once_for_all_batch_sizes_and_processes(tensorrt, bundle):
    for _ in range(2):
        runner = open_runner(bundle)
        for rows in (1, 7, 60):
            assert_right(runner, bundle, rows)
    is_rtx = tensorrt.__name__ == engine_builder.RTX
    assert tensorrt.compilations == is_rtx
    for kernels in engine_cache.cache_dir().glob("*.kernels"):
        kernels.write_bytes(b"from another driver")
    assert all("Fake RTX" in open_runner(bundle).description for _ in range(2))
    assert (tensorrt.compilations, tensorrt.builds) == (2 * is_rtx, 1)


def test_a_short_command_leaves_the_gpu_alone(monkeypatch, bundle):
    tensorrt = install_fake_gpu(monkeypatch, engine_builder.RTX, allowed=False)
    assert open_runner(bundle).description == OnnxRunner.description
    assert not tensorrt.builds and not tensorrt.cuda.allocations


def test_strided_inputs_and_earlier_outputs_are_safe(tensorrt, bundle):
    runner = open_runner(bundle)
    left, right = linear_inputs(20)
    whole = runner(left, right)
    np.testing.assert_allclose(runner(np.asfortranarray(left[::-2]), right[::-2]), whole[::-2], atol=1e-6)


def test_device_memory_is_given_back(tensorrt, bundle):
    runner = open_runner(bundle)
    assert len(tensorrt.cuda.memory) == 3
    del runner
    gc.collect()
    assert not tensorrt.cuda.memory and not tensorrt.cuda.streams


def test_an_engine_is_built_once_for_each_bundle_version_and_gpu(tensorrt, bundle, tmp_path):
    open_runner(bundle)
    open_runner(bundle)
    assert tensorrt.builds == 1
    open_runner(linear_bundle(tmp_path / "other", seed=1))
    tensorrt.__version__ = "1.1"
    open_runner(bundle)
    tensorrt.cuda.name = b"Another"
    assert open_runner(bundle).description.endswith("1.1 on Another")
    assert tensorrt.builds == len(cached_engines()) == 4


def test_an_engine_built_beforehand_is_used(tensorrt, bundle):
    _, path = engine_cache.build_and_cache(bundle)
    open_runner(bundle)
    path.rename(engine_cache.engine_path(bundle, tensorrt, None))
    open_runner(bundle)
    assert tensorrt.builds == 1


@pytest.mark.parametrize("damage", ["cut", "wrong answers"])
def test_a_bad_cached_engine_is_rebuilt(tensorrt, bundle, caplog, damage):
    tensorrt.error = 0.1
    _, path = engine_cache.build_and_cache(bundle)
    tensorrt.error = 0.0
    if damage == "cut":
        path.write_bytes(path.read_bytes()[:10])
    runner = open_runner(bundle)
    assert_right(runner, bundle)
    assert "rebuilt because" in runner.description and "Rebuilding" in caplog.text
    assert "rebuilt" not in open_runner(bundle).description


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda trt: setattr(trt, "error", 0.01), "answers differ"),
        (lambda trt: setattr(trt, "error", float("nan")), "answers differ"),
        (lambda trt: setattr(trt, "can_build", False), "could not build"),
        (lambda trt: trt.cuda.failing.update(cudaMalloc=cudaError_t(2)), "cudaErrorMemoryAllocation"),
        (lambda trt: trt.cuda.failing.update(cudaGetDeviceCount=cudaError_t(35)), "InsufficientDriver"),
        (lambda trt: sys.modules.update({trt.__name__: None}), "does not load"),
        (lambda trt: sys.modules.update({"cuda.bindings.runtime": None}), "tensorrt extra"),
    ],
)
def test_an_unusable_gpu_leads_to_the_cpu_with_the_reason(tensorrt, bundle, caplog, spoil, reason):
    spoil(tensorrt)
    runner = open_runner(bundle)
    assert_right(runner, bundle)
    assert runner.description.startswith("ONNX Runtime (CPU), because")
    assert reason in runner.description and reason in caplog.text
    assert not engine_cache.cache_dir().exists()


def test_an_engine_that_cannot_be_checked_is_not_used(tensorrt, bundle):
    (bundle.folder / CHECK_FILE).write_bytes(b"PK\x03\x04")
    assert "because The check inputs" in open_runner(bundle).description


def test_a_fault_during_work_loses_no_result(tensorrt, bundle, caplog):
    runner = open_runner(bundle)
    tensorrt.cuda.failing["cudaStreamSynchronize"] = cudaError_t.cudaErrorIllegalAddress
    assert_right(runner, bundle)
    assert_right(runner, bundle)
    assert "cudaErrorIllegalAddress" in runner.description
    assert len(caplog.records) == 1


def test_a_callers_mistake_does_not_cost_the_gpu(tensorrt, bundle):
    runner = open_runner(bundle)
    with pytest.raises(Exception, match="invalid dimensions"):
        runner(*reversed(linear_inputs(4)))
    assert runner.description.endswith("Fake RTX 1/2")


def test_an_unwritable_cache_does_not_cost_the_gpu(tensorrt, bundle):
    engine_cache.cache_dir().write_text("a file where the folder should be")
    assert open_runner(bundle).description.endswith("Fake RTX 1/2")


def test_the_gpu_can_be_declined(tensorrt, bundle, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert open_runner(bundle).description == "ONNX Runtime (CPU)"


def test_the_cache_stays_small(tensorrt, tmp_path, monkeypatch):
    monkeypatch.setattr(engine_cache, "KEPT_ENGINES", 2)
    for seed in range(4):
        engine_cache.build_and_cache(linear_bundle(tmp_path / str(seed), seed))
    assert len(cached_engines()) == 2
