"""A check of each heap that the HDF5 library reads.

On a heap of names whose free list is a ring, the library takes all memory. On a heap of strings that ends in
zeros, as in a half-made copy, it loops for ever.
"""

import os
import struct
from typing import BinaryIO

from phasewatch.errors import Unfinished
from phasewatch.parallel import in_blocks

SIGNATURE = b"\x89HDF\r\n\x1a\n"
_NAME_HEAP = struct.Struct("<8x3Q")
_STRING_ENTRY = struct.Struct("<H6xQ")
_END_OF_LIST = 1
_LONGEST_STRING_HEAP = 1 << 24
_BLOCK_BYTES = 1 << 22


class CheckedFile:
    """An open file, as the library needs it. start is its first bytes."""

    def __init__(self, file: BinaryIO, start: bytes) -> None:
        self.seek, self.tell, self.read = file.seek, file.tell, file.read
        self._descriptor, self._base = file.fileno(), max(0, start.find(SIGNATURE))
        superblock = start[self._base :]
        widths = superblock[13:15] if superblock[8:9] < b"\2" else superblock[9:11]
        self._has_usual_widths = widths == b"\x08\x08"

    def readinto(self, buffer: memoryview) -> int:
        offset = self.tell()
        length = sum(in_blocks(self._read_part, len(buffer), _BLOCK_BYTES, memoryview(buffer), offset))
        if length >= _NAME_HEAP.size and self._has_usual_widths:
            start = bytes(memoryview(buffer)[: _NAME_HEAP.size])
            if start.startswith(b"HEAP\0"):
                self._check_free_list(*_NAME_HEAP.unpack(start))
            elif start.startswith(b"GCOL\1"):
                self._check_strings(offset, _STRING_ENTRY.unpack_from(start)[1])
        self.seek(offset + length)
        return length

    def _read_part(self, start: int, stop: int, buffer: memoryview, offset: int) -> int:
        return os.preadv(self._descriptor, [buffer[start:stop]], offset + start)

    def _check_free_list(self, size: int, block: int, address: int) -> None:
        seen = set()
        while block != _END_OF_LIST and block < size:
            if block in seen:
                raise Unfinished("a list of names in the HDF5 file is damaged or still being written")
            seen.add(block)
            block = int.from_bytes(os.pread(self._descriptor, 8, self._base + address + block), "little")

    def _check_strings(self, offset: int, size: int) -> None:
        heap, at = os.pread(self._descriptor, min(size, _LONGEST_STRING_HEAP), offset), _STRING_ENTRY.size
        while at + _STRING_ENTRY.size <= len(heap):
            index, length = _STRING_ENTRY.unpack_from(heap, at)
            step = _STRING_ENTRY.size + -(-length // 8) * 8 if index else length
            if not 0 < step < 1 << 32:
                raise Unfinished("the text in the HDF5 file is damaged or still being written")
            at += step
