"""What a short command does to start sooner. It affects the whole process, so the API does none of it."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType, SimpleNamespace
from typing import Any

_OBJECTS_PER_COLLECTION = 200_000


@contextmanager
def quick_start() -> Iterator[None]:
    """Spare the work that numba and the garbage collector would do for nothing."""
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)  # the system frees the memory sooner than a last collection does
    sys.modules.setdefault("coverage", None)  # type: ignore[arg-type]  # or numba would import it
    from numba.core import caching, environment

    if sys.modules["coverage"] is None:
        del sys.modules["coverage"]

    shortcuts: list[tuple[Any, str, Any]] = [
        (caching.FunctionCache, "load_overload", _load_without_the_compiler),
        (environment, "importlib", SimpleNamespace(import_module=_module_if_imported)),
    ]
    usual = [(owner, name, getattr(owner, name)) for owner, name, _ in shortcuts]
    try:
        for shortcut in shortcuts:
            setattr(*shortcut)
        yield
    finally:
        for each in usual:
            setattr(*each)
        gc.set_threshold(*thresholds)


def _module_if_imported(name: str) -> ModuleType:
    """numba would import each module that a kernel was compiled from, for globals that it never reads."""
    return sys.modules.get(name) or ModuleType(name)


def _load_without_the_compiler(cache: Any, signature: Any, context: Any) -> Any:
    """numba would first import its whole compiler, of which a compiled kernel needs only the runtime."""
    from numba.core.runtime import rtsys

    rtsys.initialize(context)
    return cache._load_overload(signature, context)
