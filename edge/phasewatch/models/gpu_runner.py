"""TensorRT for as long as it gives the right answers, and ONNX Runtime from then on."""

import logging
from contextlib import suppress
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from phasewatch.errors import Refusal
from phasewatch.models.bundle import Bundle
from phasewatch.models.engine_builder import build_engine, load_tensorrt
from phasewatch.models.engine_cache import engine_path, kernels_path, read_plan, write_cached
from phasewatch.models.engine_runner import EngineRunner
from phasewatch.models.gpu import Gpu, GpuFault, find_gpu
from phasewatch.models.onnx_runner import OnnxRunner, relative_gap

log = logging.getLogger(__name__)

LARGEST_GAP = 2e-4
"""Allows for sums taken in another order, but not for half or TF32 precision."""


class GpuRunner:
    """Any error of the GPU's libraries leads to the CPU: no scan is lost to a driver."""

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        self._cpu = OnnxRunner(bundle.network_path)
        self._engine: EngineRunner | None = None
        try:
            gpu = find_gpu()
            tensorrt = load_tensorrt(gpu)
            self.description = f"{tensorrt.__name__} {tensorrt.__version__} on {gpu.name}"
            self._engine = self._load(tensorrt, gpu)
        except Exception as fault:
            self._fall_back(fault)

    def __call__(self, *inputs: NDArray[np.float32]) -> NDArray[np.float32]:
        if not (engine := self._engine):
            return self._cpu(*inputs)
        try:
            return engine(*inputs)
        except Exception as fault:
            output = self._cpu(*inputs)  # raises if the fault was the caller's, and the GPU stays in use
            self._fall_back(fault)
            return output

    def _fall_back(self, fault: Exception) -> None:
        self._engine = None
        self.description = f"{self._cpu.description}, because {fault}"
        log.warning("%s runs on %s", self._bundle.id, self.description)

    def _load(self, tensorrt: ModuleType, gpu: Gpu) -> EngineRunner:
        if (plan := read_plan(self._bundle, tensorrt, gpu)) is not None:
            try:
                return self._checked(tensorrt, gpu, plan, use_kept_kernels=True)
            except Exception as fault:
                log.warning("Rebuilding the engine of %s, because %s", self._bundle.id, fault)
                self.description += f", with an engine rebuilt because {fault}"
        plan = build_engine(tensorrt, self._bundle.network_path).plan
        engine = self._checked(tensorrt, gpu, plan, use_kept_kernels=False)
        try:
            write_cached(engine_path(self._bundle, tensorrt, gpu), plan)
        except Refusal as error:
            log.warning("The engine will be built again at the next start: %s", error)
        return engine

    def _checked(self, tensorrt: ModuleType, gpu: Gpu, plan: bytes, use_kept_kernels: bool) -> EngineRunner:
        inputs, path = self._bundle.check_inputs(), kernels_path(self._bundle, tensorrt, gpu)
        kept = None
        with suppress(OSError):
            kept = path.read_bytes() if use_kept_kernels else None
        engine = EngineRunner(tensorrt, plan, list(inputs), kept)
        gap = relative_gap(engine(*inputs.values()), self._cpu(*inputs.values()))
        if gap > LARGEST_GAP:
            raise GpuFault(f"the engine's answers differ from ONNX Runtime's by {gap:.2g} of their size")
        if (kernels := engine.compiled_kernels()) and kernels != kept:
            try:
                write_cached(path, kernels)
            except Refusal as error:
                log.warning("The GPU's kernels will be compiled again at the next start: %s", error)
        return engine
