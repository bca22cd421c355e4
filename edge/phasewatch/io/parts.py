"""The scans of one file, which are read one at a time so that only one is in memory."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from phasewatch.errors import enough_memory
from phasewatch.io.ebsd.ebsd_map import EbsdMap
from phasewatch.io.sem.sem_image import SemImage

Scan = EbsdMap | SemImage


@dataclass(frozen=True)
class Part:
    name: str
    """Empty for a file's main scan: its only map, or else its only image. Other parts come after it."""
    reader: Callable[[], Sequence[Scan]]

    def versions(self) -> list[Scan]:
        """Read the scan's versions, first the one that counts. Raises Refusal for this part alone."""
        with enough_memory("read the scan"):
            return [replace(scan, part=self.name) if self.name else scan for scan in self.reader()]
