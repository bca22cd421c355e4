"""Finding an NVIDIA GPU, and calling the CUDA runtime. Imports cuda-bindings only where a driver is."""

import ctypes
import importlib
import os
import threading
from dataclasses import dataclass
from types import ModuleType
from typing import Any

INSTALL_HINT = "install phasewatch with its tensorrt extra"


class GpuFault(Exception):
    """Why TensorRT cannot be used, worded to follow "because"."""


@dataclass(frozen=True)
class Gpu:
    name: str
    compute_capability: str


def has_driver() -> bool:
    """Tell whether an NVIDIA driver is installed. It takes under a millisecond where there is none."""
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    return True


_allowed = threading.Event()


def allow_gpu() -> None:
    """Let this process run networks on the GPU from now on.

    Only a process that runs for long should: starting CUDA and TensorRT takes longer than many analyses.
    """
    _allowed.set()


def is_allowed() -> bool:
    """Tell whether both this process and the user allow the GPU."""
    return _allowed.is_set() and not is_declined()


def is_declined() -> bool:
    """Tell whether the user keeps phasewatch on the CPU."""
    return os.environ.get("CUDA_VISIBLE_DEVICES") == ""


def cuda_runtime() -> ModuleType:
    """Import the CUDA runtime. Raises GpuFault."""
    try:
        return importlib.import_module("cuda.bindings.runtime")
    except ImportError as error:
        raise GpuFault(f"cuda-bindings is missing ({INSTALL_HINT})") from error


def cuda(function: str, *arguments: Any) -> Any:
    """Call the CUDA runtime, whose functions return a status and then their value, if they have one."""
    runtime = cuda_runtime()
    try:
        status, *values = getattr(runtime, function)(*arguments)
    except RuntimeError as error:  # a library that the bindings load on first use is missing
        raise GpuFault(f"{function} failed: {error}") from error
    if status != runtime.cudaError_t.cudaSuccess:
        raise GpuFault(f"{function} failed with {status.name}")
    return values[0] if values else None


def find_gpu() -> Gpu:
    """Describe the first GPU that CUDA_VISIBLE_DEVICES leaves. Raises GpuFault if there is none."""
    cuda("cudaGetDeviceCount")
    device = cuda("cudaGetDeviceProperties", 0)
    return Gpu(device.name.partition(b"\0")[0].decode(), f"{device.major}.{device.minor}")
