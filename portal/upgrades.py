"""The upgrade of a home from format 1, which kept files, collections, rules and purges in JSON sidecars."""

import json
import shutil
from collections.abc import Mapping
from contextlib import suppress

from django.contrib.auth.models import User

from ingest.access import rule_entries
from ingest.archive import collections, ledger
from ingest.archive.ledger import EntryKind, State
from ingest.archive.models import ArchiveFile, Capture, Collection, LedgerState, Rule, Tombstone
from ingest.archive.storage import PARTIAL_COPIES, home
from ingest.jobs.runner import enqueue_once
from portal.accounts.account_entries import account_state, key_state
from portal.accounts.models import ApiKey

SIDECAR_FOLDERS = ("collections", "deposits", "purges", "rules")


def has_sidecars() -> bool:
    """Tell whether there are sidecars to move, as there also are after a backup of format 1 is restored."""
    return any((home() / "archive" / name).exists() for name in SIDECAR_FOLDERS)


def delete_partial_copies() -> None:
    """Delete the partial copies of format 1, which has no markers by which to find them later."""
    for name in ("archive", "kept", "derived", "cache", "incoming"):
        for path in (home() / name).rglob(PARTIAL_COPIES):
            path.unlink(missing_ok=True)


def move_into_ledger() -> None:
    """Write what the sidecars and the database say to the ledger, and delete the sidecars. It can run twice."""
    for rule in Rule.objects.filter(key=""):
        Rule.objects.filter(id=rule.id).update(key=rule_entries.key_of(rule))
    deposits = _sidecars("deposits")
    with ledger.locked():
        _adopt(EntryKind.ACCOUNT, {user.username: account_state(user) for user in User.objects.all()})
        _adopt(EntryKind.API_KEY, {key.sha256: key_state(key) for key in ApiKey.objects.select_related("user")})
        _adopt(EntryKind.COLLECTION, _collections(deposits))
        _adopt(EntryKind.RULE, _rules())
        _adopt(EntryKind.PURGE, _sidecars("purges"))
        _adopt_files(deposits)
    # Format 1's index holds purged words, and does not tell a record's own values from those drafted from its text.
    if Tombstone.objects.exists() or Rule.objects.filter(effect__in=("record_only", "on_site")).exists():
        enqueue_once("reindex")
    for name in SIDECAR_FOLDERS:
        with suppress(FileNotFoundError):
            shutil.rmtree(home() / "archive" / name)


def _sidecars(folder: str) -> dict[str, State]:
    found = {}
    for path in sorted((home() / "archive" / folder).rglob("[!.]*.json")):
        with suppress(ValueError):  # The database has what a damaged one said.
            found[path.stem] = {key: value for key, value in json.loads(path.read_bytes()).items() if key != "version"}
    return found


def _adopt(kind: EntryKind, states: Mapping[str, State | None]) -> set[str]:
    """Write the states of the things that the ledger does not know, and return their keys."""
    known = set(LedgerState.objects.filter(kind=kind).values_list("key", flat=True))
    ledger.write(kind, {key: state for key, state in states.items() if key not in known})
    return states.keys() - known


def _collections(deposits: dict[str, State]) -> dict[str, State]:
    """Merge what files' sidecars, the database and collections' own sidecars say. Unpublished wins over published."""
    mentions = [pair for deposit in deposits.values() for pair in deposit["collections"].items()]
    mentions.sort(key=lambda pair: not pair[1]["published"])
    states = {name: collections.as_state(Collection()) | described for name, described in mentions}
    rows = {row.name: collections.as_state(row) for row in Collection.objects.all()}
    states |= rows
    for sidecar in _sidecars("collections").values():
        row = rows.get(name := sidecar.pop("name"))
        if row:
            states[name] = row | {"published": row["published"] and sidecar["published"]}
        else:
            states[name] = collections.as_state(Collection()) | sidecar
    return states


def _rules() -> dict[str, State | None]:
    states: dict[str, State | None] = {rule.key: rule_entries.as_state(rule) for rule in Rule.objects.order_by("id")}
    for key, sidecar in sorted(_sidecars("rules").items(), key=lambda pair: pair[1]["made_at"]):
        fields = {name: value for name, value in sidecar.items() if name not in ("id", "lifted")}
        states[key] = None if sidecar["lifted"] else fields
    return states


def _adopt_files(deposits: dict[str, State]) -> None:
    rows = {file.sha256: file for file in ArchiveFile.objects.prefetch_related("collections")}
    held = {sha256: sorted(collection.name for collection in file.collections.all()) for sha256, file in rows.items()}
    states = {}
    for sha256 in sorted(rows.keys() | deposits.keys()):
        deposit = deposits.get(sha256) or _as_sidecar(rows[sha256])
        names = sorted({*deposit["collections"], *held.get(sha256, [])}) or [collections.DEFAULT_UNPUBLISHED]
        kept = {name: deposit[name] for name in ("name", "path", "owner")}
        states[sha256] = kept | {"collections": names, "public": deposit.get("public", [])}
    for sha256 in _adopt(EntryKind.FILE, states):
        if held.get(sha256) == states[sha256]["collections"]:  # Recovery need not read it again.
            ledger.settle(EntryKind.FILE, sha256)


def _as_sidecar(file: ArchiveFile) -> State:
    captures = Capture.objects.filter(volume__file=file)
    owner = captures.exclude(owner=None).values_list("owner__username", flat=True).first()
    public = sorted(captures.filter(owner=None).values_list("id", flat=True)) if owner else []
    return {"name": file.name, "path": file.path, "collections": {}, "owner": owner, "public": public}
