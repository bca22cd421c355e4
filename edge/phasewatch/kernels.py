"""How numba compiles the kernels, and how they are kept and loaded again."""

import logging
import sys
from collections.abc import Callable
from functools import cache
from types import ModuleType, SimpleNamespace
from typing import Any

import numba
from llvmlite import binding, ir
from numba.core import caching, cgutils, environment, event
from numba.core.runtime import _nrt_python  # type: ignore[attr-defined]
from numba.extending import intrinsic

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
    """Compiled on first use, and kept beside the source or, if that is read-only, in the user's cache.

    Only Python calls a kernel. A step that kernels share is `inline`.
    """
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


class _MachineCode(caching.CompileResultCacheImpl):
    """Keeps no LLVM code for other kernels to link to. Loading it would take longer than all the rest."""

    def reduce(self, cres: Any) -> Any:
        (name, kind, (machine_code, _)), *rest = super().reduce(cres)
        # numba looks up only those names that the LLVM code defines.
        entry = binding.parse_assembly(f'@"{cres.fndesc.llvm_cpython_wrapper_name}" = global i8 0')
        return (name, kind, (machine_code, entry.as_bitcode())), *rest


class _QuickCache(caching.FunctionCache):
    """Loads a kernel without numba's compiler, which takes longer to import than a map takes to analyse."""

    _impl_class = _MachineCode

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        _name_runtime_functions()
        # numba holds its compiler's lock here, so no other thread sees the stand-in.
        usual, environment.importlib = environment.importlib, SimpleNamespace(import_module=_if_imported)  # type: ignore
        try:
            return self._load_overload(sig, target_context)
        finally:
            environment.importlib = usual


@cache
def _name_runtime_functions() -> None:
    """Tell LLVM where numba's C functions are. numba would also compile parts that each kept kernel holds."""
    for name, address in _nrt_python.c_helpers.items():
        binding.add_symbol(name if name.startswith("_") else f"NRT_{name}", address)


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


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        to_read_soon = [cgutils.int32_t(each) for each in (0, 3, 1)]
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), [address, *to_read_soon]
        )

    return numba.void(array, numba.int64), generate


prefetch: Any = intrinsic(_prefetch)
"""(array, flat index): in a kernel, has the processor fetch that element early. Any index is harmless."""
