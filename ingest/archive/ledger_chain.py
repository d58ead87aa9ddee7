"""The check of the ledger's hash chain.

The chain is whole if every line but the last is named by a later one, and every line that is named is there.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from django.db.models import TextChoices
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from ingest.archive import ledger_files
from ingest.archive.ledger_files import LedgerEntry
from ingest.archive.storage import home
from ingest.jobs.health import HealthCheck
from ingest.jobs.locks import lock

PLACES_SHOWN = 5


class Fault(TextChoices):
    DAMAGED = "damaged", gettext_lazy("The line does not match its checksum.")
    MISSING = "missing", gettext_lazy("An earlier line, which this one names, was changed or removed.")
    CUT = "cut", gettext_lazy("The last line that was written was changed or removed.")
    STRAY = "stray", gettext_lazy("No later line names this one: it was inserted or changed.")
    REPEATED = "repeated", gettext_lazy("The line repeats an earlier one.")
    MOVED = "moved", gettext_lazy("The line is out of its order.")


class Place(NamedTuple):
    path: Path
    line: int
    offset: int

    def __str__(self) -> str:
        return f"{self.path.name}:{self.line}" if self.line else self.path.name


@dataclass(frozen=True, slots=True)
class Finding:
    place: Place
    fault: Fault
    hash: str
    """Of the line that is at fault, or missing."""

    def __str__(self) -> str:
        return f"{self.place}: {self.fault.label}"

    @property
    def id(self) -> str:
        """What an entry accepts it by. A cut end is a missing line once the next entry is written."""
        return f"{Fault.MISSING if self.fault is Fault.CUT else self.fault}:{self.hash}"


@dataclass(slots=True)
class Audit:
    findings: list[Finding] = field(default_factory=list)
    accepted: list[str] = field(default_factory=list)
    """The days on which the operator accepted breaks."""


def audit() -> Audit:
    """Read the whole ledger, and find its damaged lines and the breaks that the operator has not accepted."""
    last_written = ledger_files.last_written()  # Read first, so that an entry written meanwhile is not missed.
    walk = _Walk()
    for place, line in _numbered_lines():
        if entry := ledger_files.parse(line):
            walk.add(place, ledger_files.hash_of(line), entry)
        elif ledger_files.is_damaged(line):
            walk.damaged.append(Finding(place, Fault.DAMAGED, line[:16].decode(errors="replace")))
    breaks = {finding.id: finding for finding in walk.breaks(last_written) if finding.id not in walk.accepted}
    return Audit(sorted([*walk.damaged, *breaks.values()], key=lambda finding: finding.place), walk.accepted_on)


def accept_breaks() -> int:
    """Record in the ledger that its present breaks cannot be mended, and count them. Damaged lines stay faults."""
    ids = [finding.id for finding in audit().findings if finding.fault is not Fault.DAMAGED]
    if ids:
        with lock("ledger"):
            ledger_files.append([ledger_files.CHAIN_ENTRY | {"accepts": ids}])
    return len(ids)


def check() -> HealthCheck:
    found = audit()
    if damaged := [str(finding.place) for finding in found.findings if finding.fault is Fault.DAMAGED]:
        message = _("Damaged lines: %(places)s. Copy those files from a backup, and run “hramba reconcile”.")
        return HealthCheck(_("Ledger"), False, message % {"places": ", ".join(damaged[:10])})
    if found.findings:
        places = " ".join(map(str, found.findings[:PLACES_SHOWN]))
        message = _(
            "Its hash chain is broken. %(places)s Mend it from a backup. "
            "If none has the lines, “hramba reconcile --accept-losses” records the break."
        )
        return HealthCheck(_("Ledger"), False, message % {"places": places})
    if found.accepted:
        message = _("Its hash chain is whole, but for the breaks that were accepted on %(days)s.")
        return HealthCheck(_("Ledger"), False, message % {"days": ", ".join(found.accepted)}, optional=True)
    return HealthCheck(_("Ledger"), True, _("Every line matches its checksum, and the hash chain is whole."))


class _Walk:
    """What is known of the chain, after its lines up to some point."""

    def __init__(self) -> None:
        self.damaged: list[Finding] = []
        self.accepted: set[str] = set()
        self.accepted_on: list[str] = []
        self._places: dict[str, Place] = {}
        self._unchained: set[str] = set()
        self._unnamed: set[str] = set()
        self._awaited: dict[str, Place] = {}
        """The hashes that were named before their lines came, each with the place that named it."""
        self._before_gap: set[str] = set()
        """The lines that are unnamed only because the next one is lost, which is reported in their stead."""
        self._misplaced: list[Finding] = []
        self._last_chained = ""

    def add(self, place: Place, hash: str, entry: LedgerEntry) -> None:
        if hash in self._places:
            self._misplaced.append(Finding(place, Fault.REPEATED, hash))
            return
        self._places[hash] = place
        if self._awaited.pop(hash, None):
            self._misplaced.append(Finding(place, Fault.MOVED, hash))
        else:
            self._unnamed.add(hash)
        if "previous" in entry:
            self._follow(place, entry)
            self._last_chained = hash
        else:
            self._unchained.add(hash)

    def breaks(self, last_written: str) -> Iterator[Finding]:
        yield from self._misplaced
        # A damaged line is reported once, not also as missing.
        damaged = {finding.hash for finding in self.damaged}
        if last_written and last_written not in self._places and last_written[:16] not in damaged:
            end = self._places.get(self._last_chained, Place(home() / ledger_files.FOLDER, 0, 0))
            yield Finding(end, Fault.CUT, last_written)
        for hash, place in self._awaited.items():
            if hash[:16] not in damaged:
                yield Finding(place, Fault.MISSING, hash)
        if self._last_chained or last_written:
            for hash in self._unnamed - self._before_gap - {self._last_chained, last_written}:
                yield Finding(self._places[hash], Fault.STRAY, hash)

    def _follow(self, place: Place, entry: LedgerEntry) -> None:
        previous = entry["previous"]
        if previous and previous[0] not in self._places:
            self._before_gap.add(self._last_chained)
        self._unnamed.difference_update(previous)
        # A time stamp's entry also names the head that was stamped, which a chain written anew would not have.
        stamped = [entry["state"]["head"]] if entry.get("kind") == "timestamp" and entry["state"] else []
        for hash in (*previous, *stamped):
            if hash not in self._places:
                self._awaited.setdefault(hash, place)
        for first, second in pairwise(filter(self._unchained.__contains__, previous)):
            if self._places[first] > self._places[second]:
                self._misplaced.append(Finding(self._places[first], Fault.MOVED, first))
        if "accepts" in entry:
            self.accepted.update(entry["accepts"])
            self.accepted_on.append(entry["at"][:10])


def _numbered_lines() -> Iterator[tuple[Place, bytes]]:
    for path in ledger_files.paths():
        offset = 0
        for number, line in enumerate(ledger_files.lines(path), 1):
            yield Place(path, number, offset), line
            offset += len(line)
