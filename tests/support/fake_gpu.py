"""A stand-in for TensorRT and the CUDA runtime that is as strict as their documentation.

Device memory is separate from the host's and bounds-checked. Work on a stream happens only when the stream is
synchronised. Failures are return values, as in the real libraries. An engine is an ONNX file with a profile.
"""

import ctypes
import json
import sys
import threading
from importlib.machinery import ModuleSpec
from types import ModuleType, SimpleNamespace

import numpy as np
from cuda.bindings.runtime import cudaError_t, cudaMemcpyKind

from phasewatch.models import engine_builder, engine_cache, gpu
from phasewatch.models.onnx_runner import onnxruntime

SUCCESS = cudaError_t.cudaSuccess


class FakeCuda:
    cudaError_t = cudaError_t
    cudaMemcpyKind = cudaMemcpyKind

    def __init__(self):
        self.name = b"Fake RTX 1/2"
        self.failing = {}
        """Function name to the status that it returns."""
        self.memory = {}
        self.allocations = 0
        self.streams = {}

    def cudaGetDeviceCount(self):
        return self.failing.get("cudaGetDeviceCount", SUCCESS), 1

    def cudaGetDeviceProperties(self, device):
        return SUCCESS, SimpleNamespace(name=self.name, major=8, minor=9)

    def cudaStreamCreate(self):
        stream = max(self.streams, default=0) + 1
        self.streams[stream] = []
        return SUCCESS, stream

    def cudaStreamDestroy(self, stream):
        self.streams.pop(stream, None)
        return (SUCCESS,)

    def cudaMalloc(self, size):
        if "cudaMalloc" in self.failing:
            return self.failing["cudaMalloc"], None
        self.allocations += 1
        address = id(self) + self.allocations
        self.memory[address] = np.full(size, 0xFF, np.uint8)
        return SUCCESS, address

    def cudaFree(self, address):
        return (cudaError_t.cudaErrorInvalidValue if self.memory.pop(address, None) is None else SUCCESS,)

    def cudaMemcpyAsync(self, dst, src, count, kind, stream):
        upload = kind == cudaMemcpyKind.cudaMemcpyHostToDevice
        device = self.memory.get(dst if upload else src)
        if device is None or count > len(device):
            return (cudaError_t.cudaErrorInvalidValue,)
        ends = (device.ctypes.data, src) if upload else (dst, device.ctypes.data)
        self.streams[stream].append(lambda: ctypes.memmove(*ends, count))
        return (SUCCESS,)

    def cudaStreamSynchronize(self, stream):
        work, self.streams[stream] = self.streams[stream], []
        if "cudaStreamSynchronize" in self.failing:
            return (self.failing["cudaStreamSynchronize"],)
        for step in work:
            step()
        return (SUCCESS,)


class FakeRuntimeCache:
    def __init__(self):
        self.kernels = set()

    def serialize(self):
        return json.dumps(sorted(self.kernels)).encode()

    def deserialize(self, blob):
        if is_valid := blob.startswith(b"["):
            self.kernels = set(json.loads(blob))
        return is_valid


class FakeRuntimeConfig:
    __slots__ = ("cache", "dynamic_shapes_kernel_specialization_strategy")
    create_runtime_cache = FakeRuntimeCache

    def __init__(self):
        self.cache, self.dynamic_shapes_kernel_specialization_strategy = None, "LAZY"

    def set_runtime_cache(self, cache):
        self.cache = cache
        return True


class FakeEngine:
    """Also its own execution context."""

    def __init__(self, tensorrt, header, network):
        self._tensorrt = tensorrt
        self._cuda, self._profile, self._error = tensorrt.cuda, header["profile"], header["error"]
        self._session = onnxruntime.InferenceSession(network)
        self._shapes = {t.name: (-1, *t.shape[1:]) for t in self._session.get_outputs()}
        self._shapes |= {name: (-1, *shapes[0][1:]) for name, shapes in sorted(self._profile.items())[::-1]}
        self.num_io_tensors = len(self._shapes)
        self._addresses, self._input_shapes = {}, {}

    def get_tensor_name(self, index):
        return list(self._shapes)[index]

    def get_tensor_shape(self, name):
        return self._shapes[name]

    def get_tensor_profile_shape(self, name, profile_index):
        return self._profile[name]

    def create_runtime_config(self):
        assert self._tensorrt.__name__ == engine_builder.RTX, "full TensorRT has no runtime cache"
        return FakeRuntimeConfig()

    def create_execution_context(self, config=None):
        self._config = config or FakeRuntimeConfig()
        self._compile("any batch")
        return self

    def _compile(self, kernel):
        """TensorRT-RTX compiles what its cache lacks."""
        cached = self._config.cache.kernels if self._config.cache else set()
        if self._tensorrt.__name__ == engine_builder.RTX and kernel not in cached:
            self._tensorrt.compilations += 1
            cached.add(kernel)

    def set_tensor_address(self, name, memory):
        self._addresses[name] = memory
        return True

    def set_input_shape(self, name, shape):
        smallest, _, largest = self._profile[name]
        self._input_shapes[name] = shape
        return all(low <= size <= high for low, size, high in zip(smallest, shape, largest, strict=True))

    def execute_async_v3(self, stream_handle):
        if set(self._addresses) != set(self._shapes) or set(self._input_shapes) != set(self._profile):
            return False
        shapes = dict(self._input_shapes)
        if self._config.dynamic_shapes_kernel_specialization_strategy != "NONE":
            self._compile(str(shapes))
        self._cuda.streams[stream_handle].append(lambda: self._execute(shapes))
        return True

    def _execute(self, shapes):
        floats = {name: self._cuda.memory[at].view(np.float32) for name, at in self._addresses.items()}
        feed = {name: floats[name][: np.prod(shape)].reshape(shape) for name, shape in shapes.items()}
        output = self._session.run(None, feed)[0].ravel() + np.float32(self._error)
        floats["output"][: output.size] = output


class FakeTensorrt(ModuleType):
    """One object plays the module, the builder, its network, parser, profile and config, and the runtime."""

    NetworkDefinitionCreationFlag = SimpleNamespace(STRONGLY_TYPED=1)
    DynamicShapesKernelSpecializationStrategy = SimpleNamespace(LAZY="LAZY", EAGER="EAGER", NONE="NONE")
    BuilderFlag = SimpleNamespace(TF32="TF32")
    Logger = type("Logger", (), {"ERROR": 1, "__init__": lambda self, severity: None})

    def __init__(self, name, cuda):
        super().__init__(name)
        self.__spec__, self.__version__ = ModuleSpec(name, None), "1.0"
        self.cuda = cuda
        self.builds = self.compilations = 0
        self.can_build = True
        self.error = 0.0
        """Added to every answer of the engines built from now on."""
        self.Builder = self.Runtime = self.OnnxParser = self.create_network = lambda *_: self

    def parse(self, model):
        self._network, session = model, onnxruntime.InferenceSession(model)
        inputs, outputs = session.get_inputs(), session.get_outputs()
        self.num_inputs, self.get_input = len(inputs), inputs.__getitem__
        self.num_outputs, self.get_output = len(outputs), outputs.__getitem__
        return True

    def create_optimization_profile(self):
        self._profile = {}
        return self

    def set_shape(self, name, *shapes):
        self._profile[name] = shapes

    def get_shape(self, name):
        return self._profile[name]

    def create_builder_config(self):
        self._flags = {"TF32"}
        self.clear_flag = self._flags.remove
        return self

    def add_optimization_profile(self, profile):
        return 0

    def build_serialized_network(self, network, config):
        self.builds += 1
        error = self.error + 1e-2 * ("TF32" in self._flags)
        header = {"version": self.__version__, "profile": self._profile, "error": error}
        return json.dumps(header).encode() + b"\n" + self._network if self.can_build else None

    def deserialize_cuda_engine(self, plan):
        header, _, network = plan.partition(b"\n")
        if not network or json.loads(header)["version"] != self.__version__:
            return None
        return FakeEngine(self, json.loads(header), network)


def install_fake_gpu(monkeypatch, flavour, allowed=True):
    monkeypatch.setattr(gpu, "_allowed", threading.Event())
    if allowed:
        gpu.allow_gpu()
    cuda = FakeCuda()
    tensorrt = FakeTensorrt(flavour, cuda)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setitem(sys.modules, "cuda.bindings.runtime", cuda)
    monkeypatch.setitem(sys.modules, flavour, tensorrt)
    monkeypatch.setattr(engine_builder, "installed_flavours", lambda: [flavour])
    for module in (gpu, engine_cache):
        monkeypatch.setattr(module, "has_driver", lambda: True)
    return tensorrt
