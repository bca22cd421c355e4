"""Choosing how a bundle's network is executed."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from phasewatch.models import gpu
from phasewatch.models.bundle import Bundle
from phasewatch.models.onnx_runner import OnnxRunner


class Runner(Protocol):
    @property
    def description(self) -> str:
        """What runs the network, and why if it is a fallback. Shown to users."""

    def __call__(self, *inputs: NDArray[np.float32]) -> NDArray[np.float32]:
        """The network's one output. Inputs come in the network's order, batch first."""


def open_runner(bundle: Bundle) -> Runner:
    """Load a network: in TensorRT if this process may use the GPU and one is usable, else in ONNX Runtime."""
    if not gpu.is_allowed() or not gpu.has_driver():
        return OnnxRunner(bundle.network_path)
    from phasewatch.models.gpu_runner import GpuRunner  # only a machine with a driver pays for the import

    return GpuRunner(bundle)
