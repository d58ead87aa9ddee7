"""Signed packages for tests: downloading them, and changing them as a forger would."""

import base64
import hashlib
import io
import json
import warnings
import zipfile

from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature

from ingest.archive.models import Capture
from perma.links.capture_links import cite_capture
from tests import warcs
from tests.links import ARTICLE, content_of

URL, STYLE = "https://example.si/clanek", "https://example.si/slog.css"
PAGE = f"{ARTICLE}<link rel=stylesheet href=slog.css>"
MANIFEST, DIGEST, WARC = "datapackage.json", "datapackage-digest.json", "archive/data.warc.gz"


def crawled_link(archive):
    """A link to another crawler's capture of `PAGE`, with a style sheet."""

    style = warcs.response(STYLE, "h1 { color: rgb(0, 100, 0) }", type="text/css")
    archive.add_records(style, warcs.response(URL, PAGE, fields={"WARC-IP-Address": "192.0.2.7"}))
    return cite_capture(Capture.objects.get(url=URL))


def package_of(client, link, **options):
    response = client.get(f"/p/{link.code}/download.wacz", **options)
    assert response.status_code == 200
    return content_of(response)


def files_of(package):
    with zipfile.ZipFile(io.BytesIO(package)) as members:
        return {name: members.read(name) for name in members.namelist()}


def zipped(files, *more, compression=zipfile.ZIP_STORED):
    """`more` are pairs of a name and its content, and may repeat a name."""
    with zipfile.ZipFile(stream := io.BytesIO(), "w", compression) as members, warnings.catch_warnings(action="ignore"):
        for name, content in [*more, *files.items()]:
            members.writestr(name, content)
    return stream.getvalue()


def flipped(content, position):
    changed = bytearray(content)
    changed[position] ^= 1
    return bytes(changed)


def forged(files, name, content):
    """Replace a file, mend the manifest, and sign it with a new key. Give the package and that key's fingerprint."""
    old, new = (hashlib.sha256(version).hexdigest().encode() for version in (files[name], content))
    manifest, key = files[MANIFEST].replace(old, new), ec.generate_private_key(ec.SECP384R1())
    public = key.public_key().public_bytes(serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo)
    signed = f"sha256:{hashlib.sha256(manifest).hexdigest()}"
    raw = b"".join(n.to_bytes(48) for n in decode_dss_signature(key.sign(signed.encode(), ec.ECDSA(hashes.SHA256()))))
    digest = json.loads(files[DIGEST]) | {"hash": signed}
    digest["signedData"] |= {
        "hash": signed,
        "signature": base64.b64encode(raw).decode(),
        "publicKey": base64.b64encode(public).decode(),
    }
    changes = {name: content, MANIFEST: manifest, DIGEST: json.dumps(digest, separators=(",", ":"))}
    return zipped(files | changes), hashlib.sha256(public).hexdigest()
