"""Streams over a part of a file, plain or gzipped, read in bounded chunks."""

import io
import os
import zlib
from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.utils.translation import gettext as _

from ingest.exceptions import Refusal

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

READ_SIZE = 1 << 16
GZIP_MAGIC = b"\x1f\x8b\x08"


class DamagedData(Refusal):
    """Stored bytes that cannot be read, or are not what was stored."""


@dataclass(frozen=True, slots=True)
class FileExtent:
    """A part of an open file. Reading it moves no shared position."""

    descriptor: int
    start: int
    size: int

    def read(self, offset: int, size: int) -> bytes:
        return os.pread(self.descriptor, max(0, min(size, self.size - offset)), self.start + offset)


class ExtentReader(io.RawIOBase):
    def __init__(self, extent: FileExtent, offset: int) -> None:
        self.extent, self.position = extent, offset

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        data = self.extent.read(self.position, len(view))
        view[: len(data)] = data
        self.position += len(data)
        return len(data)


class GzipMemberReader(ExtentReader):
    """One gzip member, or more if `next_member` is called. `position` is in the compressed bytes."""

    def __init__(self, extent: FileExtent, offset: int) -> None:
        super().__init__(extent, offset)
        self._inflater = zlib.decompressobj(31)
        self.cut_short = False

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view, data = memoryview(buffer), b""
        while not (data or self._inflater.eof or self.cut_short):
            packed = self._inflater.unconsumed_tail
            if not packed:
                packed = self.extent.read(self.position, READ_SIZE // 4)
                self.position += len(packed)
            try:
                data = self._inflater.decompress(packed, len(view))
            except zlib.error as error:
                cause = str(error).rpartition(": ")[2]
                raise DamagedData(_("The gzip data is damaged (%(cause)s).") % {"cause": cause}) from None
            self.position -= len(self._inflater.unused_data)
            self.cut_short = not (packed or data or self._inflater.eof)
        view[: len(data)] = data
        return len(data)

    def next_member(self) -> bool:
        if self.cut_short or self.extent.read(self.position, len(GZIP_MAGIC)) != GZIP_MAGIC:
            return False
        self._inflater = zlib.decompressobj(31)
        return True
