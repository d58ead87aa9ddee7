"""Copying the ledger between a home and its backup. Lines are only ever added, so neither can lose an entry."""

import heapq
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from graphlib import TopologicalSorter
from pathlib import Path
from typing import NamedTuple

from ingest.archive import ledger_files
from ingest.archive.storage import atomic_write, home
from ingest.jobs.locks import lock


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


class LedgerLine(NamedTuple):
    """Where a line is, and the hashes that it names."""

    path: Path
    offset: int
    previous: Sequence[str]


def join_chains(backup: Path) -> None:
    """If the home's ledger and a backup's have each gone their own way, make the home's chain name the backup's end.

    Call it before their files are merged, in either direction. One history's lines would otherwise look inserted.
    """
    if (theirs := _unknown_to(home(), ledger_files.ends(backup))) and _unknown_to(backup, ledger_files.ends()):
        with lock("ledger"):
            ledger_files.join(theirs)


def merge_ledger_file(source: Path, target: Path, *, keep_damage: bool = False) -> None:
    """Write the target anew with the sound lines of both files, each in its place in the chain."""
    merged = _interleaved(_lines_of(target, keep_damage=keep_damage), _lines_of(source))
    with atomic_write(target) as stream, ExitStack() as stack:
        files = {path: stack.enter_context(path.open("rb")) for path in (source, target) if path.exists()}
        for line in _in_chain_order(merged):
            files[line.path].seek(line.offset)
            stream.write(files[line.path].readline())


def _unknown_to(root: Path, hashes: Sequence[str]) -> list[str]:
    """Return the hashes that a ledger neither has nor names. It is read from its end, and only as far as needed."""
    unknown = dict.fromkeys(hashes)
    for line in ledger_files.lines_backwards(ledger_files.paths(root)):
        if not unknown:
            break
        if entry := ledger_files.parse(line):
            for known in (ledger_files.hash_of(line), *entry.get("previous", ())):
                unknown.pop(known, None)
    return list(unknown)


def _lines_of(path: Path, *, keep_damage: bool = False) -> dict[str, LedgerLine]:
    """Return a file's lines by their hashes."""
    found: dict[str, LedgerLine] = {}
    offset = 0
    for line in ledger_files.lines(path) if path.exists() else ():
        if entry := ledger_files.parse(line):
            found.setdefault(ledger_files.hash_of(line), LedgerLine(path, offset, entry.get("previous", ())))
        elif keep_damage:
            found[f"damaged at {offset}"] = LedgerLine(path, offset, ())
        offset += len(line)
    return found


def _interleaved(target: dict[str, LedgerLine], source: dict[str, LedgerLine]) -> dict[str, LedgerLine]:
    """Put each line that only the source has before the next one that both have, or else at the end."""
    before: dict[str, dict[str, LedgerLine]] = {}
    run: dict[str, LedgerLine] = {}
    for hash, line in source.items():
        if hash not in target:
            run[hash] = line
        elif run:
            before[hash], run = run, {}
    merged: dict[str, LedgerLine] = {}
    for hash, line in target.items():
        merged |= before.get(hash, {})
        merged[hash] = line
    return merged | run


def _in_chain_order(lines: dict[str, LedgerLine]) -> Iterator[LedgerLine]:
    """Yield the lines in their order, but hold each back until those that it names have come."""
    places = {hash: place for place, hash in enumerate(lines)}
    sorter = TopologicalSorter({hash: filter(lines.__contains__, line.previous) for hash, line in lines.items()})
    sorter.prepare()
    ready: list[tuple[int, str]] = []
    while sorter.is_active():
        for hash in sorter.get_ready():
            heapq.heappush(ready, (places[hash], hash))
        _place, first = heapq.heappop(ready)
        sorter.done(first)
        yield lines[first]


def _checksum_of(line: bytes) -> bytes:
    return line.split(maxsplit=1)[0]
