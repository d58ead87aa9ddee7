"""A link as a signed WACZ 1.1.1 package, with the same bytes each time."""

import hashlib
import io
import json
import shutil
import stat
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC
from tempfile import TemporaryFile
from typing import IO

import msgspec

from ingest.archive.models import Capture
from ingest.archive.storage import home
from ingest.collect.fetch.recorded_servers import RecordedServer, recorded_server
from perma.evidence.keys import SigningKey
from perma.evidence.link_warc import PackagedCapture, write_warc
from perma.evidence.signatures import DIGEST, MANIFEST, sign_manifest
from perma.evidence.statements import STATEMENT, CaptureStatement, iso_time
from perma.models import Link
from perma.timestamps.proofs import Proof

WARC_NAME = "data.warc.gz"
WARC_PATH = f"archive/{WARC_NAME}"
SERVER_CERTIFICATES = "evidence/server-certificates.pem"
UNIX = 3


@dataclass(frozen=True, slots=True)
class PackageContents:
    """All that a package is made of."""

    link: Link
    captures: Sequence[Capture]
    key: SigningKey
    proof: Proof | None

    @property
    def page(self) -> Capture:
        return next(capture for capture in self.captures if capture.id == self.link.capture_id)

    @property
    def title(self) -> str:
        """The page's own title. The author's can be edited, and is no evidence."""
        return self.link.page_title or self.link.url

    @property
    def created(self) -> str:
        """The time of the newest part. The link's own would claim that a later signature or stamp is as old as it."""
        stamped_at = self.proof.time if self.proof else None
        times = [self.link.created_at, self.link.captured_at, self.key.created_at, stamped_at]
        return iso_time(max(filter(None, times)))


def write_wacz(contents: PackageContents, stream: IO[bytes]) -> None:
    """Write a package. Raises `DamagedData`.

    What a stamp or a new key changes comes last, so a viewer that remembers the other files' offsets still finds them.
    """
    with TemporaryFile(dir=home()) as warc:
        records = write_warc(contents.link, contents.captures, warc)
        page = next(record for record in records if record.capture.id == contents.link.capture_id)
        files = {
            "indexes/index.cdx": _index(page, records),
            "pages/pages.jsonl": _pages(contents.title, page.capture),
            **_evidence(contents, page, records),
        }
        members = {WARC_PATH: warc} | {path: io.BytesIO(content) for path, content in files.items()}
        manifest = _manifest(contents, page.capture, members)
        digest = sign_manifest(manifest, contents.created, contents.key)
        _write_zip(members | {MANIFEST: io.BytesIO(manifest), DIGEST: io.BytesIO(digest)}, stream)


def _index(page: PackagedCapture, records: list[PackagedCapture]) -> bytes:
    # Other viewers run the page's scripts, and would take a rendered form for a later version of it.
    sent = (record for record in records if record is page or not record.capture.is_rendered)
    return "".join(sorted(map(_index_line, sent))).encode()


def _index_line(packaged: PackagedCapture) -> str:
    capture = packaged.capture
    fields = {
        "url": capture.url,
        "mime": capture.media_type or "unk",
        "status": str(capture.status),
        "digest": capture.digest,
        "length": str(packaged.length),
        "offset": str(packaged.offset),
        "filename": WARC_NAME,
    }
    if capture.method != "GET":
        asked = capture.url.lower().partition("?")[2].split("&")
        sent = [part for part in capture.urlkey.partition("?")[2].split("&") if part not in asked]
        fields["method"] = capture.method
        fields["requestBody"] = "&".join(part for part in sent if "__wb_method" not in part)
    return f"{capture.urlkey} {capture.timestamp} {json.dumps(fields)}\n"


def _pages(title: str, page: Capture) -> bytes:
    lines = [
        {"format": "json-pages-1.0", "id": "pages", "title": "All Pages"},
        {"id": page.id, "url": page.routed_url, "ts": iso_time(page.time, "milliseconds"), "title": title},
    ]
    return "".join(f"{json.dumps(line)}\n" for line in lines).encode()


def _evidence(contents: PackageContents, page: PackagedCapture, records: list[PackagedCapture]) -> dict[str, bytes]:
    server = recorded_server(page.capture)
    rendered = next((record for record in records if record.capture.id == contents.link.rendered_id), None)
    statement = _statement(contents.link, page, rendered, server)
    files = {STATEMENT: msgspec.json.format(msgspec.json.encode(statement)) + b"\n"}
    if server.certificates:
        files[SERVER_CERTIFICATES] = server.pem
    return files | dict(contents.proof.files if contents.proof else {})


def _statement(
    link: Link, page: PackagedCapture, rendered: PackagedCapture | None, server: RecordedServer
) -> CaptureStatement:
    return CaptureStatement(
        code=link.code,
        captured=page.capture.time.astimezone(UTC).replace(microsecond=0),
        payload_sha256=link.sha256,
        record_offset=str(page.offset),
        rendered_offset=str(rendered.offset) if rendered else "",
        rendered_size=str(rendered.payload_size) if rendered else "",
        rendered_sha256=rendered.capture.sha256 if rendered else "",
        payload_size=str(page.payload_size),
        link=link.address,
        url=page.capture.url,
        route=page.capture.route,
        requested_url=link.url,
        http_status=str(page.capture.status),
        truncated=page.capture.truncated,
        method=link.method,
        linked=iso_time(link.created_at),
        server_address=server.address,
        server_certificate_sha256=server.fingerprint,
    )


def _manifest(contents: PackageContents, page: Capture, members: Mapping[str, IO[bytes]]) -> bytes:
    """Return `datapackage.json`. Printed certificates read it with `cut`, so its layout can never change.

    `created` comes first, and each resource has a line of its own between the first line and the last.
    """
    head = {
        "created": contents.created,
        "profile": "data-package",
        "wacz_version": "1.1.1",
        "title": contents.title,
        "description": contents.link.address,
        "software": "Hramba",
        "mainPageUrl": page.routed_url,
        "mainPageDate": iso_time(page.time, "milliseconds"),
    }
    lines = ",\n".join(json.dumps(_resource(path, member)) for path, member in members.items())
    return f'{json.dumps(head).removesuffix("}")}, "resources": [\n{lines}\n]}}\n'.encode()


def _resource(path: str, member: IO[bytes]) -> dict[str, object]:
    member.seek(0)
    digest = hashlib.sha256()
    while chunk := member.read(1 << 20):
        digest.update(chunk)
    name = path.rpartition("/")[2]
    return {"name": name, "path": path, "hash": f"sha256:{digest.hexdigest()}", "bytes": member.tell()}


def _write_zip(members: Mapping[str, IO[bytes]], stream: IO[bytes]) -> None:
    """Write the files uncompressed, and with nothing of the day or the machine."""
    with zipfile.ZipFile(stream, "w") as package:
        for path, member in members.items():
            entry = zipfile.ZipInfo(path)
            entry.create_system, entry.external_attr = UNIX, (stat.S_IFREG | 0o644) << 16
            entry.file_size = member.seek(0, io.SEEK_END)
            member.seek(0)
            with package.open(entry, "w") as copy:
                shutil.copyfileobj(member, copy)
