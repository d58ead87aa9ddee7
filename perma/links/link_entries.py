"""Permanent links as ledger entries. A link's row is only ever changed by reading its entry back."""

from typing import Any

from django.dispatch import Signal

from ingest.access.viewers import recovered_account
from ingest.archive import ledger, ledger_files
from ingest.archive.ledger_files import LedgerEntry
from perma.links.folders import top_folder
from perma.models import FrozenCapture, Link

FIELDS = (
    "url", "state", "method", "private", "title", "description", "capture_id", "rendered_id", "captured_at", "sha256",
    "warnings", "reason", "legal", "handed_out", "collections", "created_at", "dead",
)  # fmt: skip

link_done = Signal()
"""Sent with the `code` when the entry that freezes a link is read, which can happen more than once."""


def write_link(code: str, **changes: Any) -> Link:
    """Set some of `FIELDS`, `author` or the frozen `captures`, and return the link. Call inside `ledger.locked`."""
    frozen = {"captures": changes.pop("captures")} if "captures" in changes else {}
    link = Link.objects.filter(code=code).select_related("author").first() or Link(code=code)
    for name, value in changes.items():
        setattr(link, name, value)
    values = {name: getattr(link, name) for name in FIELDS} | {"author": link.author and link.author.get_username()}
    ledger_files.append([{"code": code, "revision": link.revision + 1, "link": values, **frozen}])
    ledger.apply_unread()
    return Link.objects.get(code=code)


def apply_entry(entry: LedgerEntry) -> None:
    code, values = entry["code"], entry["link"]
    revision = Link.objects.filter(code=code).values_list("revision", flat=True).first()
    # An entry of an earlier release lacks the newer fields.
    changes = {name: values[name] for name in FIELDS if name in values} | {
        "revision": entry["revision"],
        "settled": False,
    }
    if revision is None:
        author = recovered_account(values["author"]) if values["author"] else None
        Link.objects.create(code=code, author=author, folder=top_folder(author) if author else None, **changes)
    elif revision < entry["revision"]:
        Link.objects.filter(code=code).update(**changes)
    if entry.get("captures") and not FrozenCapture.objects.filter(link=code).exists():
        FrozenCapture.objects.bulk_create([FrozenCapture(link_id=code, capture_id=pk) for pk in entry["captures"]])
    if entry.get("captures"):
        link_done.send(Link, code=code)


def revisions() -> dict[str, int]:
    """Return the newest revision of each link that could be restored from the ledger alone."""
    newest: dict[str, int] = {}
    frozen = set()
    for entry in (entry for entry in ledger_files.entries() if "link" in entry):
        if entry.get("captures"):
            frozen.add(entry["code"])
        if entry["code"] in frozen or not entry["link"]["capture_id"]:
            newest[entry["code"]] = max(entry["revision"], newest.get(entry["code"], 0))
    return newest
