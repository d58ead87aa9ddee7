"""Archive records built byte by byte, so that a test can make them as odd as crawlers do."""

import base64
import gzip
import hashlib
import uuid
from datetime import UTC, datetime

HTML = "text/html; charset=utf-8"
TIME = "20200102030405"


def as_bytes(body):
    return body.encode() if isinstance(body, str) else body


def sha1(body):
    return "sha1:" + base64.b32encode(hashlib.sha1(as_bytes(body)).digest()).decode()


def warc_date(time):
    """From a datetime, or from 4 to 14 digits."""
    if isinstance(time, str):
        time = datetime.strptime(time + "00000101000000"[len(time) :], "%Y%m%d%H%M%S").replace(tzinfo=UTC)
    return time.astimezone(UTC).isoformat().replace("+00:00", "Z")


def header_lines(headers):
    pairs = headers.items() if isinstance(headers, dict) else headers
    return "".join(f"{name}: {value}\r\n" for name, value in pairs if value is not None).encode()


def record(kind, url, block, *, time=TIME, fields=None):
    """`fields` adds or replaces WARC headers; None leaves one out."""
    record_id = uuid.uuid5(uuid.NAMESPACE_URL, f"{kind} {url} {time} {sha1(block)}")
    headers = {
        "WARC-Type": kind,
        "WARC-Record-ID": f"<urn:uuid:{record_id}>",
        "WARC-Date": warc_date(time),
        "WARC-Target-URI": url,
        "Content-Type": f"application/http; msgtype={'request' if kind == 'request' else 'response'}",
        "WARC-Block-Digest": sha1(block),
        "Content-Length": len(block),
        **(fields or {}),
    }
    return b"WARC/1.1\r\n" + header_lines(headers) + b"\r\n" + block + b"\r\n\r\n"


def http_head(status, type, headers):
    return f"HTTP/1.1 {status} X\r\n".encode() + header_lines({"Content-Type": type}) + header_lines(headers) + b"\r\n"


def response(url, body="", *, time=TIME, type=HTML, status=200, headers=(), fields=None):
    block = http_head(status, type, headers) + as_bytes(body)
    return record("response", url, block, time=time, fields={"WARC-Payload-Digest": sha1(body), **(fields or {})})


def revisit(url, body=None, *, time, type=HTML, status=200, headers=(), fields=None):
    """`body` is the original's, and gives the digest."""
    digest = {"WARC-Payload-Digest": None if body is None else sha1(body)}
    return record("revisit", url, http_head(status, type, headers), time=time, fields=digest | (fields or {}))


def resource(url, body, *, time=TIME, type=HTML):
    return record("resource", url, as_bytes(body), time=time, fields={"Content-Type": type})


def request(url, method="GET", body="", *, time=TIME, type=None):
    block = f"{method} / HTTP/1.1\r\n".encode() + header_lines({"Content-Type": type}) + b"\r\n" + as_bytes(body)
    return record("request", url, block, time=time)


def gzipped(*records):
    return b"".join(gzip.compress(record, 1, mtime=0) for record in records)


def write(path, *records):
    """Gzipped by record if the name ends in .gz."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzipped(*records) if path.suffix.lower() == ".gz" else b"".join(records))
    return path
