"""How numba compiles the kernels, and how they are kept and loaded again."""

import logging
import sys
from collections.abc import Callable
from functools import cache
from types import ModuleType, SimpleNamespace
from typing import Any

import numba
from numba.core import caching, environment, event
from numba.core.runtime import rtsys

# Without the GIL, plain threads run kernels side by side. Unlike prange, that is safe in any thread or child
# process and compiles quickly. Of fastmath, only fused multiply-add is taken: NaN keeps its meaning.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"contract"},
    "no_cfunc_wrapper": True,
}

log = logging.getLogger(__name__)


def kernel(function: Callable[..., Any]) -> Any:
    """Compiled on first use, and kept beside the source or, if that is read-only, in the user's cache."""
    compiled: Any = numba.njit(**_OPTIONS)(function)
    try:
        compiled._cache = _QuickCache(function)
    except RuntimeError:
        _say_once("No folder can hold the compiled kernels. Set NUMBA_CACHE_DIR to one that is writable.")
    return compiled


def inline(function: Callable[..., Any]) -> Any:
    """For small steps that only kernels call. They allocate nothing, so need not count references."""
    options: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True, "_nrt": False}
    return numba.njit(**_OPTIONS, **options)(function)


class _QuickCache(caching.FunctionCache):
    """Loads a kernel without numba's compiler, which takes longer to import than a map takes to analyse."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        # numba holds its compiler's lock here, so no other thread sees the stand-in.
        usual, environment.importlib = environment.importlib, SimpleNamespace(import_module=_if_imported)  # type: ignore
        try:
            return self._load_overload(sig, target_context)
        finally:
            environment.importlib = usual


def _if_imported(name: str) -> ModuleType:
    """numba would import each module that a kernel was compiled from, for globals that it never reads."""
    return sys.modules.get(name) or ModuleType(name)


@cache
def _say_once(message: str) -> None:
    log.warning(message)


class _CompileNotice(event.Listener):
    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("phasewatch."):
            _say_once("Compiling phasewatch's kernels for this machine. It takes under a minute, once.")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
