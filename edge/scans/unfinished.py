"""Refusals that a watcher treats differently from a faulty scan."""

from edge.refusal import Refusal


class Unfinished(Refusal):
    """Not usable yet: the file, or the other half of its pair, may still be on its way."""


class NotAScan(Refusal):
    """A file with a general-purpose extension, such as .txt, that holds something else."""
