"""The real TensorRT and cuda-bindings. Building needs no GPU; running does."""

import inspect

import numpy as np
import pytest
import tensorrt_rtx
from click.testing import CliRunner
from cuda.bindings import runtime

from phasewatch.models import engine_builder, engine_cache, gpu
from phasewatch.models.bundle import STARTER_DIR, load_bundle
from phasewatch.models.engine_builder import build_engine
from phasewatch.models.gpu_runner import LARGEST_GAP
from phasewatch.models.onnx_runner import OnnxRunner, relative_gap
from phasewatch.models.runner import open_runner
from phasewatch.store.writing.models import promote_model
from phasewatch.store.writing.store import WritableStore
from phasewatch_train.cli.main import main
from tests.support.fake_gpu import FakeCuda, FakeEngine
from tests.support.trained_cnn import trained_cnn

no_driver = pytest.mark.skipif(gpu.has_driver(), reason="this machine has an NVIDIA driver")


@pytest.fixture(scope="module")
def bundles(tmp_path_factory):
    return {"labeler": load_bundle(STARTER_DIR), "cnn": trained_cnn(tmp_path_factory.mktemp("cnn"))}


@pytest.mark.parametrize(
    ("model", "inputs", "outputs", "usual_batch"),
    [("labeler", ["features"], 4, 4096), ("cnn", ["tiles", "numbers"], 2, 12)],
)
def test_both_engines_build_with_a_dynamic_batch(bundles, model, inputs, outputs, usual_batch):
    engine = build_engine(tensorrt_rtx, bundles[model].network_path)
    assert len(engine.plan) > bundles[model].network_path.stat().st_size / 2
    assert list(engine.profile) == inputs
    assert engine.outputs == {"output": (-1, outputs)}
    (batches,) = {tuple(shape[0] for shape in shapes) for shapes in engine.profile.values()}
    assert 1 == batches[0] < usual_batch <= batches[1] <= batches[2]
    for name, values in bundles[model].check_inputs().items():
        assert {shape[1:] for shape in engine.profile[name]} == {values.shape[1:]}


def test_what_is_no_network_gives_a_reason(tmp_path):
    (tmp_path / "model.onnx").write_bytes(b"not a network")
    with pytest.raises(gpu.GpuFault, match="cannot read the network"):
        build_engine(tensorrt_rtx, tmp_path / "model.onnx")


def test_the_engines_command(bundles, tmp_path, monkeypatch):
    monkeypatch.setenv("PHASEWATCH_ENGINE_CACHE", str(tmp_path / "engines"))
    promote_model(WritableStore(tmp_path / "store"), bundles["cnn"])
    arguments = ["engines", "--store", str(tmp_path / "store")]
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 0, result.output
    built = {path.name[:24] for path in engine_cache.cache_dir().iterdir()}
    assert built == {bundle.sha256[:24] for bundle in bundles.values()}

    monkeypatch.setattr(engine_builder, "installed_flavours", list)
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 1 and "tensorrt extra" in result.output


@no_driver
def test_the_real_bindings_take_the_runners_arguments():
    """They convert their arguments before they miss the driver, so a wrong type would be a TypeError."""
    stream, host = runtime.cudaStream_t(1), np.zeros(4, np.float32)
    assert int(stream) == 1
    calls = {
        "cudaGetDeviceCount": (),
        "cudaGetDeviceProperties": (0,),
        "cudaStreamCreate": (),
        "cudaMalloc": (16,),
        "cudaMemcpyAsync": (256, host.ctypes.data, 16, runtime.cudaMemcpyKind.cudaMemcpyHostToDevice, stream),
        "cudaStreamSynchronize": (stream,),
        "cudaFree": (256,),
        "cudaStreamDestroy": (stream,),
    }
    assert calls.keys() == {name for name, _ in inspect.getmembers(FakeCuda, inspect.isfunction)} - {
        "__init__"
    }
    for function, arguments in calls.items():
        with pytest.raises(gpu.GpuFault, match=f"{function} failed with cudaErrorInsufficientDriver"):
            gpu.cuda(function, *arguments)
    assert isinstance(runtime.cudaDeviceProp().name, bytes)


def test_the_stand_in_has_the_real_methods_and_parameters():
    for name, method in inspect.getmembers(FakeEngine, inspect.isfunction):
        if not name.startswith("_"):
            real = getattr(tensorrt_rtx.ICudaEngine, name, None) or getattr(
                tensorrt_rtx.IExecutionContext, name
            )
            for parameter in inspect.signature(method).parameters:
                assert f"{parameter}: " in real.__doc__


@pytest.mark.gpu
@pytest.mark.skipif(not gpu.has_driver(), reason="there is no NVIDIA driver")
@pytest.mark.parametrize(("model", "batches"), [("labeler", (1, 777, 200_000)), ("cnn", (1, 5, 40))])
def test_an_engine_agrees_with_onnx_runtime(bundles, model, batches):
    bundle = bundles[model]
    engine, reference = open_runner(bundle), OnnxRunner(bundle.network_path)
    for rows in batches:
        inputs = [np.resize(values, (rows, *values.shape[1:])) for values in bundle.check_inputs().values()]
        assert relative_gap(engine(*inputs), reference(*inputs)) <= LARGEST_GAP
    assert engine.description.startswith("tensorrt"), engine.description
