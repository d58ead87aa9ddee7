"""PDF copies of captures. Each is a conversion record in a WARC file of its own, found by its file name."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.archive import storage
from ingest.archive.models import Capture, Volume
from ingest.archive.volumes import open_volume
from ingest.exceptions import Refusal
from ingest.pipeline.intake import IngestOptions, ingest_paths
from ingest.warc.reader import LocatedRecord, read_records
from ingest.warc.streams import DamagedData
from ingest.warc.writer import WarcWriter


@dataclass(frozen=True, slots=True)
class PdfCopy:
    volume: Volume

    @property
    def tool(self) -> str:
        return str(self.volume.crawl.get("converter", ""))

    @property
    def made_at(self) -> datetime:
        return self.volume.file.added_at

    def read(self) -> bytes:
        with open_volume(self.volume) as extent:
            found = read_records(extent, lambda record: (record.type, b"".join(record.chunks())))
            records = (item.value for item in found if isinstance(item, LocatedRecord))
            pdfs = [body for record_type, body in records if record_type == "conversion"]
        if not pdfs or storage.sha256_of(storage.path_of(self.volume.file)) != self.volume.file.sha256:
            raise DamagedData(_("The PDF copy is no longer what was stored."))
        return pdfs[0]


def copy_name(capture_id: str) -> str:
    return f"pdf-copy-{capture_id}.warc.gz"


def copy_of(capture: Capture) -> PdfCopy | None:
    volume = Volume.objects.filter(file__name=copy_name(capture.id)).select_related("file").order_by("id").last()
    return PdfCopy(volume) if volume else None


def store_copy(capture: Capture, pdf: bytes, tool: str) -> PdfCopy:
    source = {
        "WARC-Refers-To": capture.record_id,
        "WARC-Refers-To-Target-URI": capture.url,
        "WARC-Refers-To-Date": capture.time.isoformat().replace("+00:00", "Z"),
        "Hramba-Converter": tool,
    }
    collection = capture.collections.order_by("id")[0]
    with TemporaryDirectory() as folder:
        with (path := Path(folder) / copy_name(capture.id)).open("wb") as stream:
            writer = WarcWriter(stream, {"converter": tool, "description": f"A PDF copy of capture {capture.id}"})
            fields = {name: value for name, value in source.items() if value}
            writer.record("conversion", capture.url, timezone.now(), "application/pdf", pdf, fields)
        result = ingest_paths([path], IngestOptions(collection.name, owner=capture.owner_id, interactive=True))
    if (copy := copy_of(capture)) is None:
        raise Refusal(result.errors[0]["message"])
    return copy
