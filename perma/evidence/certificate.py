"""A link's certificate: one page of PDF/A that says what its package proves, and how to check that."""

import json
import re
import shutil
import string
import struct
import unicodedata
import zipfile
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

import msgspec
from django.conf import settings
from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from ingest.collect.fetch.recorded_servers import recorded_server
from ingest.warc.urls import ascii_url, host_of
from perma.evidence.downloads import open_wacz
from perma.evidence.instructions import check_commands, verdicts
from perma.evidence.signatures import DIGEST
from perma.evidence.statements import STATEMENT, CaptureStatement, readable_time, stamp_text
from perma.evidence.wacz import PackageContents
from perma.links.snapshot_files import SCREENSHOT, pictures_of
from perma.models import Link
from perma.timestamps.proofs import Proof

MAX_TITLE, MAX_ADDRESS, MAX_WORD = 200, 600, 40
CODE_COLUMNS = 88
NOT_IN_FONTS = re.compile("[^ -~¡-¬®-ɏΆΈ-ΊΌΎ-ΡΣ-ώЀ-ӿḀ-ỿ‐-‧‰-›€№™]+")
"""PDF/A allows no character that the embedded fonts lack. They have the Latin, Greek and Cyrillic scripts."""
PNG_SIZE = struct.Struct(">16xII")


@dataclass(frozen=True, slots=True)
class Fact:
    label: str
    text: str = ""
    code: list[str] = field(default_factory=list)
    """Lines that are set in a fixed width, below the text."""


def make_certificate(contents: PackageContents) -> bytes:
    """Return the certificate of a package, in the active language. Raises `DamagedData`."""
    link = contents.link
    with open_wacz(contents).stream as stream, zipfile.ZipFile(stream) as package:
        statement = msgspec.json.decode(package.read(STATEMENT), type=CaptureStatement)
        signature = json.loads(package.read(DIGEST))["signedData"]["signature"]
    screenshot = pictures_of(contents.page).get(SCREENSHOT, b"") if link.method == Link.Method.BROWSER else b""
    data = _words(contents, statement) | {
        "addresses": _address_facts(statement),
        "capture": _capture_facts(contents, statement, has_screenshot=bool(screenshot)),
        "proof": _proof_facts(contents, statement, signature),
        "screenshot_size": PNG_SIZE.unpack_from(screenshot) if screenshot else None,
        "commands": check_commands(statement, contents.key.fingerprint, contents.proof).splitlines(),
    }
    return _typeset(data, screenshot)


def _typeset(data: dict[str, Any], screenshot: bytes) -> bytes:
    import typst  # It is large, and nothing else needs it.

    with TemporaryDirectory() as folder:
        Path(folder, "screenshot.png").write_bytes(screenshot)
        layout = Path(shutil.copy(Path(__file__).with_suffix(".typ"), folder))
        inputs = {"data": json.dumps(data, default=asdict)}
        return typst.compile(layout, sys_inputs=inputs, ignore_system_fonts=True, pdf_standards="a-2a")


def _words(contents: PackageContents, statement: CaptureStatement) -> dict[str, Any]:
    if contents.link.is_snapshot:
        summary = _(
            "%(archive)s fetched the address below on %(captured)s, by its own clock, and keeps the answer. "
            "Its signature shows that a copy is unchanged. It does not show that what the page says is true."
        )
    else:
        summary = _(
            "%(archive)s keeps a crawler's copy of the address below, and has had it at least since %(linked)s. "
            "The time and the server are what the crawler recorded: this certificate does not attest them. "
            "The signature shows that a copy is the one that the archive keeps."
        )
    passed, failed = verdicts()
    values = {
        "archive": _printable(settings.HRAMBA_NAME),
        "captured": readable_time(statement.captured),
        "linked": readable_time(contents.link.created_at),
        "package": f"{statement.link}/download.wacz",
        "check": f"{settings.HRAMBA_BASE_URL}/evidence",
        "passed": passed,
        "failed": failed,
        "issued": readable_time(timezone.now()),
    }
    check_text = _(
        "Save %(package)s in an empty folder. Compare the key's fingerprint above with those at %(check)s, or ask the "
        "archive for it. Then paste these lines into a shell in that folder. They need only openssl, unzip and "
        "coreutils, and end with %(passed)s or %(failed)s."
    )
    footer = _(
        "Issued on %(issued)s. The evidence is the package, not this page: keep them together. A later download has "
        "another signature if a time stamp has arrived, a rule of access has changed or the archive has a new key."
    )
    return {
        "language": get_language(),
        "archive": values["archive"],
        "code": statement.code,
        "heading": _("Certificate of a web capture"),
        "summary": summary % values,
        "screenshot_caption": _("The top of the page as the browser showed it"),
        "check_heading": _("How to check this without Hramba"),
        "check_text": check_text % values,
        "footer": footer % values,
    }


def _address_facts(statement: CaptureStatement) -> list[Fact]:
    facts = [_address_fact(_("Permanent link"), statement.link), _address_fact(_("Address"), statement.routed_url)]
    if ascii_url(statement.requested_url.partition("#")[0]) != ascii_url(statement.url):
        facts.append(_address_fact(_("Reached from"), statement.requested_url))
    return facts


def _address_fact(label: str, url: str) -> Fact:
    url = quote(ascii_url(url), safe=string.punctuation)
    if len(url) <= MAX_ADDRESS:
        return Fact(label, code=_lines(url))
    note = _("It is too long for this page. The package has it whole, in %(name)s.") % {"name": STATEMENT}
    return Fact(label, note, _lines(f"{url[:MAX_ADDRESS]}…"))


def _capture_facts(contents: PackageContents, statement: CaptureStatement, *, has_screenshot: bool) -> list[Fact]:
    link = contents.link
    cut = [_("The content was cut short when it was captured.")] if statement.truncated else []
    facts = [
        Fact(_("Title"), _printable(link.page_title)),
        Fact(_("Captured"), f"{readable_time(statement.captured)}; {link.get_method_display()}"),
        Fact(_("Response"), f"HTTP {statement.http_status}; {_printable(contents.page.media_type)}".rstrip("; ")),
        Fact(_("Server"), _server_text(contents, statement)),
        Fact(_("Warnings"), " ".join([*cut, *link.warning_messages])),
        Fact(_("Screenshot"), "" if has_screenshot else _("This capture has none.")),
    ]
    return [fact for fact in facts if fact.text]


def _server_text(contents: PackageContents, statement: CaptureStatement) -> str:
    host = _printable(host_of(statement.url))
    if statement.server_address:
        text = _("%(host)s, at the IP address %(address)s.") % {"host": host, "address": statement.server_address}
    else:
        text = _("%(host)s. Its IP address was not recorded.") % {"host": host}
    if certificates := recorded_server(contents.page).certificates:
        issuer = _printable(certificates[0].issuer.rfc4514_string())
        text += " " + _("Its TLS certificate was issued by %(issuer)s.") % {"issuer": issuer}
    return text


def _proof_facts(contents: PackageContents, statement: CaptureStatement, signature: str) -> list[Fact]:
    size = _("SHA-256 of the %(size)s bytes that the server sent after its headers:") % {"size": statement.payload_size}
    facts = [
        Fact(_("Content"), size, [statement.payload_sha256]),
        Fact(_("Signing key"), _("SHA-256 fingerprint of the archive's public key:"), [contents.key.fingerprint]),
        Fact(_("Signature"), _("It covers every file of the package (ECDSA, P-384, SHA-256):"), _lines(signature, 64)),
        _stamp_fact(contents.proof),
    ]
    if statement.rendered_sha256:
        shown = _("SHA-256 of the page as the browser showed it, once its scripts had run:")
        facts.insert(1, Fact(_("Rendered page"), shown, [statement.rendered_sha256]))
    if statement.server_certificate_sha256:
        tls = [_printable(statement.server_certificate_sha256, limit=64, longest_word=64)]
        facts.insert(-3, Fact(_("TLS certificate"), _("SHA-256 fingerprint of the server's certificate:"), tls))
    return facts


def _stamp_fact(proof: Proof | None) -> Fact:
    if proof is None:
        return Fact(_("Time stamp"), stamp_text(None))
    sentence = stamp_text(replace(proof, authority=_printable(proof.authority)))
    lead = _("SHA-256 fingerprint of the authority's certificate:")
    return Fact(_("Time stamp"), f"{sentence} {lead}", [proof.fingerprint])


def _lines(text: str, columns: int = CODE_COLUMNS) -> list[str]:
    return [text[start : start + columns] for start in range(0, len(text), columns)]


def _printable(text: str, limit: int = MAX_TITLE, longest_word: int = MAX_WORD) -> str:
    """Return somebody's text as the page can hold it: short, with words that fit, and `[…]` for what has no font."""
    text = " ".join(unicodedata.normalize("NFC", text).replace("\N{SOFT HYPHEN}", "").split())
    text = NOT_IN_FONTS.sub("[…]", text if len(text) <= limit else f"{text[:limit]}…")
    return " ".join(part for word in text.split() for part in _lines(word, longest_word))
