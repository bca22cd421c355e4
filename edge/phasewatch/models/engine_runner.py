"""Executing a TensorRT engine through cuda-bindings."""

import math
import threading
import weakref
from collections.abc import Sequence
from contextlib import suppress
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phasewatch.models.engine_builder import RTX, logger_of
from phasewatch.models.gpu import GpuFault, cuda, cuda_runtime


class EngineRunner:
    """Allocates device memory for the engine's largest batch once, and uses it for every call."""

    def __init__(
        self, tensorrt: ModuleType, plan: bytes, input_names: Sequence[str], kernels: bytes | None
    ) -> None:
        """kernels is what compiled_kernels gave in an earlier process."""
        self._lock = threading.Lock()  # a context runs one batch at a time
        # The runtime must outlive the engine, and the engine its context.
        self._runtime = tensorrt.Runtime(logger_of(tensorrt))
        self._engine = _required(self._runtime.deserialize_cuda_engine(plan), "load the engine")
        self._kernel_cache: Any = None
        self._config = self._rtx_config(tensorrt, kernels) if tensorrt.__name__ == RTX else ()
        self._context = _required(self._engine.create_execution_context(*self._config), "prepare the engine")

        names = [self._engine.get_tensor_name(index) for index in range(self._engine.num_io_tensors)]
        outputs = [name for name in names if name not in input_names]
        if len(outputs) != 1 or len(names) != len(input_names) + 1:
            raise GpuFault("the engine has another network's inputs")
        self._input_names, self._output_name = list(input_names), outputs[0]
        self._row_shapes = {name: tuple(self._engine.get_tensor_shape(name))[1:] for name in names}
        _, _, largest_shape = self._engine.get_tensor_profile_shape(input_names[0], 0)
        self._largest_batch = largest_shape[0]

        self._stream = cuda("cudaStreamCreate")
        self._addresses: dict[str, int] = {}
        # The driver frees everything at exit, when it may no longer be called.
        weakref.finalize(self, _release, self._stream, self._addresses).atexit = False
        for name, row_shape in self._row_shapes.items():
            size = self._largest_batch * math.prod(row_shape) * np.float32().itemsize
            self._addresses[name] = int(cuda("cudaMalloc", size))
            _required(self._context.set_tensor_address(name, self._addresses[name]), f"bind {name}")

    def __call__(self, *inputs: NDArray[np.float32]) -> NDArray[np.float32]:
        rows = len(inputs[0])
        arrays = [np.ascontiguousarray(values, np.float32) for values in inputs]
        for name, values in zip(self._input_names, arrays, strict=True):
            if values.shape != (rows, *self._row_shapes[name]):  # the copy would overrun the device's buffer
                raise GpuFault(f"the engine does not take {name} of shape {values.shape}")
        output = np.empty((rows, *self._row_shapes[self._output_name]), np.float32)
        with self._lock:
            for start in range(0, rows, self._largest_batch):
                batch = slice(start, start + self._largest_batch)
                self._run([values[batch] for values in arrays], output[batch])
        return output

    def compiled_kernels(self) -> bytes | None:
        """Give the kernels that TensorRT-RTX has compiled for this GPU. Full TensorRT has none."""
        return None if self._kernel_cache is None else bytes(self._kernel_cache.serialize() or b"")

    def _rtx_config(self, tensorrt: ModuleType, kernels: bytes | None) -> tuple[Any]:
        config = _required(self._engine.create_runtime_config(), "configure the engine")
        # Otherwise each new batch size, and so each map, gets kernels whose answers were never checked.
        never = tensorrt.DynamicShapesKernelSpecializationStrategy.NONE
        config.dynamic_shapes_kernel_specialization_strategy = never
        self._kernel_cache = _required(config.create_runtime_cache(), "make a kernel cache")
        if kernels:
            self._kernel_cache.deserialize(kernels)  # one from another GPU or driver is rejected, harmlessly
        _required(config.set_runtime_cache(self._kernel_cache), "use a kernel cache")
        return (config,)

    def _run(self, inputs: list[NDArray[np.float32]], output: NDArray[np.float32]) -> None:
        kinds = cuda_runtime().cudaMemcpyKind
        for name, values in zip(self._input_names, inputs, strict=True):
            _required(self._context.set_input_shape(name, values.shape), f"take a batch of {len(values)}")
            self._copy(self._addresses[name], values.ctypes.data, values.nbytes, kinds.cudaMemcpyHostToDevice)
        _required(self._context.execute_async_v3(int(self._stream)), "run the engine")
        result = self._addresses[self._output_name]
        self._copy(output.ctypes.data, result, output.nbytes, kinds.cudaMemcpyDeviceToHost)
        cuda("cudaStreamSynchronize", self._stream)

    def _copy(self, target: int, source: int, size: int, kind: Any) -> None:
        cuda("cudaMemcpyAsync", target, source, size, kind, self._stream)


def _required(result: Any, action: str) -> Any:
    if result is None or result is False:
        raise GpuFault(f"TensorRT could not {action}")
    return result


def _release(stream: Any, addresses: dict[str, int]) -> None:
    with suppress(GpuFault):  # after a fault, every call fails
        for address in addresses.values():
            cuda("cudaFree", address)
        cuda("cudaStreamDestroy", stream)
