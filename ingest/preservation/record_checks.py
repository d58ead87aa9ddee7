"""Checks of each record of a volume against what ingest stored, and against its crawler's digest."""

import base64
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from ingest.archive.models import Volume
from ingest.archive.volumes import open_volume
from ingest.warc.reader import MultiRecordGzip, RecordFault, read_records
from ingest.warc.records import WarcRecord
from ingest.warc.streams import DamagedData
from ingest.warc.timestamps import parse_record_date

ALGORITHMS = ("sha1", "sha256", "sha512", "md5")
IDENTITY = ("url", "record_id", "time", "record_type", "status", "sha256")


@dataclass(frozen=True, slots=True)
class RecordFinding:
    member: str
    offset: int | None
    """None for the file as a whole."""
    message: str
    capture: str | None = None


@dataclass(slots=True)
class VolumeInspection:
    records: int = 0
    damage: list[RecordFinding] = field(default_factory=list)
    """Records that differ from what ingest read."""
    mismatches: list[RecordFinding] = field(default_factory=list)
    """Records that do not match the crawler's digest, perhaps from the start."""
    unreadable: list[RecordFinding] = field(default_factory=list)
    """Faults at offsets with no capture, which ingest may have met too."""


def inspect_volume(volume: Volume, found: VolumeInspection) -> None:
    own = volume.captures.values_list("offset", "id", *IDENTITY)
    copied = volume.copies.values_list("offset", *(f"capture__{name}" for name in IDENTITY))
    # Replay reads a capture elsewhere, so damage to a second copy is not damage to the capture.
    expected = {row[0]: (None, row[1:]) for row in copied} | {row[0]: (row[1], row[2:]) for row in own}
    faults: dict[int, str] = {}
    lost = _("The record can no longer be read.")
    try:
        with open_volume(volume, sized=True) as extent:
            for item in read_records(extent, _read):
                if isinstance(item, RecordFault):
                    faults[item.offset] = item.message
                    continue
                found.records += 1
                seen, matches = item.value
                capture, identity = expected.pop(item.offset, (None, None))
                if identity and not _same(identity, seen):
                    faults.pop(item.offset, None)
                    message = _("The record of %(url)s is no longer what was stored.") % {"url": identity[0][:200]}
                    found.damage.append(RecordFinding(volume.member, item.offset, message, capture))
                elif not matches:
                    message = _("The record does not match the digest that its crawler wrote.")
                    found.mismatches.append(RecordFinding(volume.member, item.offset, message, capture))
    except MultiRecordGzip:
        pass  # The rest is a volume of its own.
    except (DamagedData, OSError) as error:
        lost = str(error)
    for offset, (capture, identity) in expected.items():
        message = f"{identity[0][:200]}: {faults.pop(offset, lost)}"
        found.damage.append(RecordFinding(volume.member, offset, message, capture))
    found.unreadable += [RecordFinding(volume.member, offset, message) for offset, message in faults.items()]


def _same(stored: tuple[object, ...], seen: tuple[object, ...]) -> bool:
    """Compare identities, except for a revisit's status and checksum, which are its original's."""
    return stored[:4] == seen[:4] if stored[3] == "revisit" else stored == seen


def _read(record: WarcRecord) -> tuple[tuple[object, ...], bool]:
    """Return the record's `IDENTITY`, and whether it matches its declared digest."""
    of_block = record.headers.get("WARC-Block-Digest")
    # Crawlers disagree on whether chunks count in a payload's digest, and a revisit has that of its original.
    is_plain = record.type == "response" and record.http and not record.http.headers.get("Transfer-Encoding")
    of_payload = record.headers.get("WARC-Payload-Digest") if is_plain else ""
    name, _colon, declared = (of_block or of_payload).partition(":")
    name = name.lower().replace("-", "")
    ours = hashlib.sha256()
    theirs = hashlib.new(name, record.http_bytes if of_block else b"") if name in ALGORITHMS else None
    for chunk in record.chunks():
        for digest in filter(None, (ours, theirs)):
            digest.update(chunk)
    time, status = parse_record_date(record.headers.get("WARC-Date")), (record.http and record.http.status) or 200
    identity = (record.url, record.headers.get("WARC-Record-ID")[:1000], time, record.type, status, ours.hexdigest())
    return identity, theirs is None or declared.lower().rstrip("=") in _spellings(theirs.digest())


def _spellings(digest: bytes) -> Iterable[str]:
    codes = (base64.b32encode, base64.b16encode, base64.b64encode, base64.urlsafe_b64encode)
    return (code(digest).decode().lower().rstrip("=") for code in codes)
