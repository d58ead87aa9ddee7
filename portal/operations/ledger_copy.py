"""Copying the ledger between a home and its backup. Lines are only ever added, so neither can lose an entry."""

from dataclasses import dataclass
from pathlib import Path

from ingest.archive import ledger_files
from ingest.archive.storage import atomic_write


@dataclass(frozen=True, slots=True)
class LedgerSummary:
    checksums: frozenset[bytes]
    """Those of the sound lines."""
    is_damaged: bool

    @classmethod
    def of(cls, path: Path) -> "LedgerSummary":
        checksums, is_damaged = set(), False
        for line in ledger_files.lines(path) if path.exists() else ():
            if ledger_files.parse(line):
                checksums.add(_checksum_of(line))
            else:
                is_damaged |= ledger_files.is_damaged(line)
        return cls(frozenset(checksums), is_damaged)


def merge_ledger_file(source: Path, target: Path, *, keep_damage: bool = False) -> None:
    """Write the target anew with its own sound lines, and then those that only the source has."""
    written = set()
    with atomic_write(target) as stream:
        for path in filter(Path.exists, (target, source)):
            for line in ledger_files.lines(path):
                if ledger_files.parse(line):
                    if _checksum_of(line) not in written:
                        written.add(_checksum_of(line))
                        stream.write(line)
                elif keep_damage and path == target:
                    stream.write(line)


def _checksum_of(line: bytes) -> bytes:
    return line.split(maxsplit=1)[0]
