"""Reading a stranger's ZIP file within limits, and so that every other program would find the same files in it."""

import hashlib
import io
import struct
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _

from ingest.archive.volumes import ZIP_ERRORS
from ingest.exceptions import Refusal

MAX_DIRECTORY_BYTES = 1 << 20
MAX_INFLATION = 20
ALWAYS_UNPACKED = 64 << 20
MAX_READ_BYTES = 16 << 20
"""The most that a file may have if it is parsed, and not only hashed."""
END = struct.Struct("<4s8xI4xH")
END_64 = struct.Struct("<4s36xQ8x4s16x")
LOCAL_HEADER = struct.Struct("<26xHH")
HAS_DESCRIPTOR, MAX_DESCRIPTOR_BYTES = 0x08, 24


class BadPackage(Refusal):
    """A file that cannot be checked any further."""


class ZipMembers:
    """The files of a ZIP, without its folders."""

    def __init__(self, stream: IO[bytes]) -> None:
        size = stream.seek(0, io.SEEK_END)
        with _zip_errors():
            _check_directory(stream, size)
            self._zip = zipfile.ZipFile(stream)
            entries = self._zip.infolist()
            _check_sizes(entries, size)
            _check_layout(stream, entries, self._zip.start_dir)
        counts = Counter(entry.filename for entry in entries if entry.file_size or not entry.filename.endswith("/"))
        self.names = list(counts)
        self.doubled = [name for name, count in counts.items() if count > 1]

    def hash_of(self, name: str) -> str | None:
        """Return a file's hash as a manifest gives it, or None if the file is damaged."""
        try:
            with self._zip.open(name) as member:
                return f"sha256:{hashlib.file_digest(member, 'sha256').hexdigest()}"  # type: ignore[arg-type]
        except (*ZIP_ERRORS, OSError):
            return None

    def read(self, name: str) -> bytes:
        if name not in self.names:
            raise BadPackage(_("The file %(name)s is missing.") % {"name": name})
        if self._zip.getinfo(name).file_size > MAX_READ_BYTES:
            limit = filesizeformat(MAX_READ_BYTES)
            raise BadPackage(_("The file %(name)s is larger than %(limit)s.") % {"name": name, "limit": limit})
        with _zip_errors(), self._zip.open(name) as member:
            return member.read(MAX_READ_BYTES)


@contextmanager
def _zip_errors() -> Iterator[None]:
    try:
        yield
    except (*ZIP_ERRORS, OSError, OverflowError) as error:
        raise BadPackage(_("The package is damaged or cut short (%(cause)s).") % {"cause": error}) from None


def _check_directory(stream: IO[bytes], size: int) -> None:
    """Check the directory's size before `zipfile` reads all of it into memory."""
    stream.seek(max(0, size - END_64.size - END.size))
    tail = stream.read().rjust(END_64.size + END.size)
    mark, directory_size, comment_size = END.unpack_from(tail, END_64.size)
    if mark != b"PK\5\6" or comment_size:
        raise BadPackage(_("This is not a WACZ package, or it is cut short, or something was added at its end."))
    mark, long_size, locator = END_64.unpack_from(tail)
    if locator == b"PK\6\7":
        if mark != b"PK\6\6":
            raise zipfile.BadZipFile("ZIP64")
        directory_size = long_size
    if directory_size > MAX_DIRECTORY_BYTES:
        raise BadPackage(_("The package has far more files than any of this archive's."))


def _check_sizes(entries: list[zipfile.ZipInfo], size: int) -> None:
    """Refuse a ZIP bomb. `zipfile` stops at a file's declared size, but only for the two methods that WACZ allows."""
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
        raise BadPackage(_("The package is compressed by a method that WACZ does not use."))
    if sum(entry.file_size for entry in entries) > max(ALWAYS_UNPACKED, MAX_INFLATION * size):
        raise BadPackage(_("It unpacks to more than %(limit)d times its size.") % {"limit": MAX_INFLATION})


def _check_layout(stream: IO[bytes], entries: list[zipfile.ZipInfo], directory_start: int) -> None:
    """Refuse bytes outside the listed files. A program that reads a ZIP from its start could find a file in them."""
    end, slack = 0, 0
    for entry in [*sorted(entries, key=lambda entry: entry.header_offset), None]:
        start = entry.header_offset if entry else directory_start
        if not 0 <= start - end <= slack or (entry and entry.filename != entry.orig_filename):
            raise BadPackage(_("The package holds data that its list of files does not show."))
        if entry:
            stream.seek(start)
            header_size = LOCAL_HEADER.size + sum(LOCAL_HEADER.unpack(stream.read(LOCAL_HEADER.size)))
            end = start + header_size + entry.compress_size
            slack = MAX_DESCRIPTOR_BYTES if entry.flag_bits & HAS_DESCRIPTOR else 0
