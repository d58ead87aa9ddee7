"""A folder of PDF, text and office files. The collection mirrors it: a file that has gone is deleted."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NoReturn
from urllib.parse import quote

from django.utils.translation import gettext as _

from ingest.archive.documents import DecodedPayload
from ingest.archive.storage import readable_name
from ingest.describe.external import synchroniser
from ingest.describe.external.models import Origin
from ingest.describe.external.synchroniser import SourceItem, SyncResult, fingerprint_of, sync_items
from ingest.exceptions import Refusal
from ingest.jobs.process_pool import supervised
from ingest.pipeline.analysis import DocumentAnalysis, analyse_all
from ingest.progress import Report
from ingest.text.pages import MAX_BODY

MEDIA_TYPES = {
    ".pdf": "application/pdf",
    ".txt": "text/plain",
    ".text": "text/plain",
    ".md": "text/plain",
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ".odt": "application/vnd.oasis.opendocument.text",
}


def files_in(folder: Path) -> list[Path]:
    """List the readable formats in a folder. An unreadable subfolder is refused, or its items would seem deleted."""
    found = []
    for parent, folders, names in os.walk(folder, onerror=_refuse_unreadable):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        shown = (Path(parent, name) for name in names if not name.startswith((".", "~$")))
        found += [path for path in shown if path.suffix.lower() in MEDIA_TYPES and path.is_file()]
    if not found:
        raise Refusal(_("The folder has no PDF, text, DOCX or ODT file."))
    return sorted(found)


def read_folder(origin: Origin, result: SyncResult, report: Report) -> None:
    source_items = [_source_item(origin, path) for path in files_in(Path(origin.address))]
    sync_items(origin, source_items, result, lambda: report(result.seen, len(source_items)))
    present = {synchroniser.document_id(origin, item.identifier) for item in source_items}
    synchroniser.drop_items([key for key in origin.items.values_list("pk", flat=True) if key not in present], result)


def _source_item(origin: Origin, path: Path) -> SourceItem:
    relative, facts = quote(os.fsencode(path.relative_to(origin.address))), path.stat()
    url = f"{origin.base_url.rstrip('/')}/{relative}" if origin.base_url else ""
    name = readable_name(str(path.relative_to(origin.address)))
    return SourceItem(name, url, fingerprint_of(url, facts.st_size, facts.st_mtime_ns), partial(_analysis, path))


def _analysis(path: Path, url: str, language: str) -> DocumentAnalysis:
    try:
        with path.open("rb") as file:
            body = file.read(MAX_BODY)
    except OSError as error:
        _refuse_unreadable(error)
    if not body.strip():
        raise Refusal(_("The file is empty."))
    payload = DecodedPayload("", url, MEDIA_TYPES[path.suffix.lower()], body)
    [analysis] = supervised(analyse_all, [payload], language).values()
    if isinstance(analysis, str):
        raise Refusal(analysis)
    return replace(analysis, title=analysis.title or readable_name(path.stem))


def _refuse_unreadable(error: OSError) -> NoReturn:
    names = {"name": readable_name(str(error.filename)), "cause": error.strerror}
    raise Refusal(_("%(name)s cannot be read: %(cause)s.") % names) from None
