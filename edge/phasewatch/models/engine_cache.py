"""Keeping built engines. They lie outside the bundle, and deleting them loses nothing."""

import os
import re
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from phasewatch.errors import Refusal
from phasewatch.files import write_file
from phasewatch.models.bundle import Bundle
from phasewatch.models.engine_builder import Engine, build_engine, load_tensorrt
from phasewatch.models.gpu import Gpu, GpuFault, find_gpu, has_driver

KEPT_ENGINES = 32
"""Nightly training would otherwise add two files a night for ever."""


def cache_dir() -> Path:
    """Give the folder in which engines are kept."""
    if chosen := os.environ.get("PHASEWATCH_ENGINE_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "phasewatch" / "engines"


def engine_path(bundle: Bundle, tensorrt: ModuleType, gpu: Gpu | None) -> Path:
    """Name the engine of a bundle for this TensorRT and this GPU."""
    target = f"{gpu.name}-sm{gpu.compute_capability}" if gpu else "portable"
    name = f"{bundle.sha256[:24]}-{tensorrt.__name__}-{tensorrt.__version__}-{target}.engine"
    return cache_dir() / re.sub(r"[^\w.-]+", "_", name)


def kernels_path(bundle: Bundle, tensorrt: ModuleType, gpu: Gpu) -> Path:
    """Give the file for the kernels that TensorRT-RTX compiles when it first loads an engine."""
    return engine_path(bundle, tensorrt, gpu).with_suffix(".kernels")


def read_plan(bundle: Bundle, tensorrt: ModuleType, gpu: Gpu) -> bytes | None:
    """Read the engine for this GPU, or else one that TensorRT-RTX built where there was no GPU."""
    for target in (gpu, None):
        with suppress(OSError):
            return engine_path(bundle, tensorrt, target).read_bytes()
    return None


def write_cached(path: Path, content: bytes) -> None:
    """Keep an engine or its kernels, and delete the oldest of that kind."""
    write_file(path, content)
    with suppress(FileNotFoundError):  # another process is pruning too
        by_age = sorted(path.parent.glob(f"*{path.suffix}"), key=lambda kept: kept.stat().st_mtime_ns)
        for old in by_age[:-KEPT_ENGINES]:
            old.unlink()


def build_and_cache(bundle: Bundle) -> tuple[Engine, Path]:
    """Build for this machine's GPU, or for any RTX card if it has none. Raises GpuFault."""
    gpu = None
    with suppress(GpuFault):
        gpu = find_gpu() if has_driver() else None
    tensorrt = load_tensorrt(gpu)
    engine = build_engine(tensorrt, bundle.network_path)
    path = engine_path(bundle, tensorrt, gpu)
    try:
        write_cached(path, engine.plan)
    except Refusal as error:
        raise GpuFault(f"the cache is not writable (set PHASEWATCH_ENGINE_CACHE): {error}") from error
    return engine, path
