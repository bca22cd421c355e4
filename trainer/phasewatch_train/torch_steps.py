"""Small steps that every training takes."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch


@contextmanager
def one_thread() -> Iterator[None]:
    """Let torch use one thread.

    Networks this small gain nothing from more, and on a busy machine their threads wait on each other.
    """
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def descend(optimiser: torch.optim.Optimizer, loss: torch.Tensor) -> None:
    """Take one step, with gradients for this optimiser's weights alone."""
    optimiser.zero_grad()
    loss.backward(inputs=optimiser.param_groups[0]["params"])
    optimiser.step()
