"""The check that every stamp still has its files."""

from pathlib import Path

from ingest.archive import ledger
from ingest.archive.ledger import EntryKind
from ingest.archive.storage import home, sha256_of
from perma.timestamps.models import Stamp


def stamp_checksums() -> dict[Path, str]:
    """Return the SHA-256 of every stamp's files, by their paths in the home."""
    return {path: sha256 for stamp in Stamp.objects.iterator() for path, sha256 in stamp.checksums.items()}


def damaged_stamp_files() -> list[Path]:
    return [path for path, sha256 in stamp_checksums().items() if not _has_checksum(home() / path, sha256)]


def give_up_damaged_stamps() -> int:
    """Remove the stamps whose files are lost, so that their links get new and later ones. Return their number."""
    damaged = set(damaged_stamp_files())
    lost = [stamp.digest for stamp in Stamp.objects.iterator() if not damaged.isdisjoint(stamp.checksums)]
    with ledger.locked():
        ledger.write(EntryKind.TIMESTAMP, dict.fromkeys(lost))
    return len(lost)


def _has_checksum(path: Path, sha256: str) -> bool:
    try:
        return sha256_of(path) == sha256
    except OSError:
        return False
