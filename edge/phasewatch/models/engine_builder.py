"""Building a TensorRT engine from an ONNX file, in the same way for `tensorrt` and `tensorrt-rtx`."""

import importlib
import importlib.util
import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from phasewatch.models.gpu import INSTALL_HINT, Gpu, GpuFault

FULL, RTX = "tensorrt", "tensorrt_rtx"

# A batch is as large as keeps its inputs within this many values: all the grains of most maps, or a dozen
# picture tiles. The runner splits larger ones.
VALUES_PER_BATCH = 2**21
TUNED_BATCH = 4096

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Engine:
    plan: bytes
    profile: dict[str, tuple[Shape, ...]]
    """The smallest, tuned and largest shape of each input."""
    outputs: dict[str, Shape]
    """With -1 for the batch."""


def installed_flavours() -> list[str]:
    """List the installed TensorRT modules. The full one is first, because it supports more GPUs."""
    return [name for name in (FULL, RTX) if importlib.util.find_spec(name)]


def load_tensorrt(gpu: Gpu | None) -> ModuleType:
    """Import the first TensorRT that can build for this GPU, or without one. Raises GpuFault."""
    reason = f"TensorRT is missing ({INSTALL_HINT})"
    for name in installed_flavours():
        if name == FULL and gpu is None:
            reason = "full TensorRT builds only on a GPU, and none is usable"
            continue
        try:
            return importlib.import_module(name)
        except (ImportError, OSError) as error:
            reason = f"{name} does not load: {error}"
    raise GpuFault(reason)


@cache
def logger_of(tensorrt: ModuleType) -> Any:
    """Give the one logger of this process. TensorRT keeps the first that it is given."""
    return tensorrt.Logger(tensorrt.Logger.ERROR)


def build_engine(tensorrt: ModuleType, network_path: Path) -> Engine:
    """Build an engine for batches of any size up to a limit. Raises GpuFault."""
    builder = tensorrt.Builder(logger_of(tensorrt))
    # Always so from TensorRT 11. Version 10, as on Jetson, must be asked.
    network = builder.create_network(1 << int(tensorrt.NetworkDefinitionCreationFlag.STRONGLY_TYPED))
    parser = tensorrt.OnnxParser(network, logger_of(tensorrt))
    if not parser.parse(network_path.read_bytes()):
        errors = "; ".join(parser.get_error(index).desc() for index in range(parser.num_errors))
        raise GpuFault(f"TensorRT cannot read the network: {errors}")

    inputs = [network.get_input(index) for index in range(network.num_inputs)]
    row_shapes = {tensor.name: tuple(tensor.shape)[1:] for tensor in inputs}
    largest = max(1, VALUES_PER_BATCH // sum(map(math.prod, row_shapes.values())))
    profile = builder.create_optimization_profile()
    for name, row_shape in row_shapes.items():
        profile.set_shape(name, *((rows, *row_shape) for rows in (1, min(TUNED_BATCH, largest), largest)))
    config = builder.create_builder_config()
    config.clear_flag(tensorrt.BuilderFlag.TF32)  # its 10-bit products would move labels between machines
    if config.add_optimization_profile(profile) < 0:
        raise GpuFault("TensorRT refused the network's input shapes")

    plan = builder.build_serialized_network(network, config)
    if plan is None:
        raise GpuFault("TensorRT could not build an engine")
    outputs = [network.get_output(index) for index in range(network.num_outputs)]
    return Engine(
        bytes(plan),
        {name: tuple(map(tuple, profile.get_shape(name))) for name in row_shapes},
        {tensor.name: tuple(tensor.shape) for tensor in outputs},
    )
