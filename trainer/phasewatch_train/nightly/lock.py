"""One training or promotion at a time for each store."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from phasewatch.errors import Refusal
from phasewatch.store.disk import locked
from phasewatch.store.writing.store import WritableStore


def training_dir(store: WritableStore) -> Path:
    return store.folder / "training"


@contextmanager
def training_lock(store: WritableStore) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            training_dir(store).mkdir(exist_ok=True)
            stack.enter_context(locked(training_dir(store), wait=False))
        except FileNotFoundError as error:
            raise Refusal(f"There is no store in {store.folder}. `phasewatch watch` makes one.") from error
        except BlockingIOError as error:
            raise Refusal(f"A training is at work on {store.folder}. Try again when it has ended.") from error
        except OSError as error:
            raise Refusal(f"The store {store.folder} cannot be written: {error.strerror}.") from error
        yield
