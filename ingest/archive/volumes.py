"""Finding and opening the volumes of an archive file."""

import io
import os
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from django.utils.translation import gettext as _

from ingest.archive.models import ArchiveFile, Volume
from ingest.archive.storage import atomic_write, home, path_of
from ingest.jobs.locks import lock
from ingest.warc.reader import begins_a_record, gunzipped_start, next_start
from ingest.warc.streams import READ_SIZE, DamagedData, FileExtent, GzipMemberReader

MAX_INFLATION = 200
ALWAYS_UNPACKED = 1 << 30
FIRST_RECORD_WITHIN = 64 << 20
RECORDS_NAME = re.compile(r"\.w?arc(\.gz)?(\.open)?$", re.IGNORECASE)
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, struct.error, ValueError)


def is_archive(path: Path) -> bool:
    """Recognise a WARC, ARC or WACZ file by its name, or else by its content."""
    if RECORDS_NAME.search(path.name) or path.suffix.lower() == ".wacz":
        return True
    try:
        with path.open("rb") as stream:
            start = stream.read(READ_SIZE // 16)
        if start.startswith(b"PK"):
            return bool(members_of(path))
    except (OSError, DamagedData):
        return False
    start = gunzipped_start(start) or start
    return start.startswith((b"WARC/", b"filedesc:")) and begins_a_record(start)


def check_readable(path: Path) -> None:
    """Refuse a file that holds no record at all, before it is copied."""
    if not path.is_file():
        raise DamagedData(_("It is not a file."))
    if not path.stat().st_size:
        raise DamagedData(_("The file is empty."))
    members = members_of(path)
    if not members:
        raise DamagedData(_("The package holds no WARC or ARC file."))
    with path.open("rb") as stream:
        start = FileExtent(stream.fileno(), 0, min(path.stat().st_size, FIRST_RECORD_WITHIN))
        twice_gzipped = begins_a_record(gunzipped_start(gunzipped_start(start.read(0, READ_SIZE))))
        if not (members[0][0] or twice_gzipped) and next_start(start, 0) == start.size:
            raise DamagedData(_("It is not a WARC, ARC or WACZ file."))


def members_of(path: Path) -> list[tuple[str, int | None]]:
    """Return the name and start of each volume. A file that is not a package is one volume, without a name."""
    with path.open("rb") as stream:
        if stream.read(2) != b"PK":
            return [("", 0)]
        try:
            with zipfile.ZipFile(stream) as package:
                found = [info for info in package.infolist() if RECORDS_NAME.search(info.filename)]
            members = [info for info in found if not info.filename.startswith("__MACOSX/")]
            return [(info.filename, _start_of(stream, info)) for info in members]
        except (*ZIP_ERRORS, OSError) as error:
            raise DamagedData(_("The package is damaged or cut short (%(cause)s).") % {"cause": error}) from None


@contextmanager
def open_volume(volume: Volume, *, sized: bool = False) -> Iterator[FileExtent]:
    """Open a volume's bytes. Only with `sized`, which is slower, do they stop at the end of a package's member."""
    path = _unpacked(volume) if volume.start is None or volume.unpacked_from is not None else path_of(volume.file)
    with _open(volume.file, path) as stream:
        start = (volume.start or 0) if volume.unpacked_from is None else 0
        size = os.fstat(stream.fileno()).st_size - start
        if start and sized:
            try:
                with zipfile.ZipFile(stream) as package:
                    size = package.getinfo(volume.member).compress_size
            except (*ZIP_ERRORS, KeyError) as error:
                raise DamagedData(_("The package is damaged or cut short (%(cause)s).") % {"cause": error}) from None
        yield FileExtent(stream.fileno(), start, size)


def delete_unpacked(file: ArchiveFile) -> None:
    for path in (home() / "cache" / "unpacked").glob(f"*{file.sha256}-*"):
        path.unlink(missing_ok=True)


def _open(file: ArchiveFile, path: Path) -> io.FileIO:
    try:
        return io.FileIO(path)
    except OSError as error:
        raise DamagedData(
            _("The archive file %(name)s cannot be opened (%(cause)s). Ingest it again from a copy or its new place.")
            % {"name": file.name, "cause": error.strerror}
        ) from None


def _start_of(stream: io.BufferedReader, info: zipfile.ZipInfo) -> int | None:
    if info.compress_type != zipfile.ZIP_STORED:
        return None
    stream.seek(info.header_offset + 26)
    return int(info.header_offset + 30 + sum(struct.unpack("<HH", stream.read(4))))


def _unpacked(volume: Volume) -> Path:
    """Return the path of a cached, seekable copy of the volume, making it if it is missing."""
    name = f"{volume.file.sha256}-{zlib.crc32(volume.member.encode()):08x}-{volume.unpacked_from}"
    path = home() / "cache" / "unpacked" / name
    if not path.exists():
        with lock(f"unpack-{'member' if volume.unpacked_from is None else 'gzip'}-{name[:2]}"):
            if not path.exists():
                _write_copy(volume, path)
    return path


def _write_copy(volume: Volume, path: Path) -> None:
    room = max(ALWAYS_UNPACKED, MAX_INFLATION * volume.file.size)
    with atomic_write(path) as copy:
        for chunk in _unzipped(volume) if volume.unpacked_from is None else _gunzipped(volume, volume.unpacked_from):
            room -= copy.write(chunk)
            if room < 0:
                raise DamagedData(_("It unpacks to more than %(limit)d times its size.") % {"limit": MAX_INFLATION})


def _unzipped(volume: Volume) -> Iterator[bytes]:
    try:
        with (
            _open(volume.file, path_of(volume.file)) as stream,
            zipfile.ZipFile(stream) as package,
            package.open(volume.member) as member,
        ):
            yield from iter(partial(member.read, READ_SIZE), b"")
    except (*ZIP_ERRORS, KeyError) as error:
        raise DamagedData(_("The package is damaged or cut short (%(cause)s).") % {"cause": error}) from None


def _gunzipped(volume: Volume, offset: int) -> Iterator[bytes]:
    """Yield the gunzipped bytes. A truncated file gives what it has, and its last record shows the cut."""
    with open_volume(Volume(file=volume.file, member=volume.member, start=volume.start), sized=True) as extent:
        stream = GzipMemberReader(extent, offset)
        while (chunk := stream.read(READ_SIZE)) or stream.next_member():
            yield chunk or b""
