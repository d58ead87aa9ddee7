"""What a payload is. Browsers guess where a server was wrong, but the archive forbids them to, so it guesses itself."""

import re
from enum import StrEnum

from ingest.archive.payloads import Payload

SNIFFED_BYTES = 1024
SIGNATURES = {
    "image/png": rb"\x89PNG\r\n",
    "image/gif": rb"GIF8[79]a",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/webp": rb"RIFF....WEBP",
    "font/woff": rb"wOFF",
    "font/woff2": rb"wOF2",
    "application/pdf": rb"%PDF-",
}
HTML_START = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html|head|body|title|script|table|div|h1|p|!--)", re.I)
MEDIA_TYPE = re.compile(r"[a-z0-9.+_-]+/[a-z0-9.+_-]+")
UNKNOWN = "application/octet-stream"
XHTML = "application/xhtml+xml"


class MediaKind(StrEnum):
    PAGE = "page"
    TEXT = "text"
    PICTURE = "picture"
    AUDIO = "audio"
    VIDEO = "video"
    PDF = "pdf"
    FILE = "file"


def media_type_of(payload: Payload) -> str:
    start = payload.read(SNIFFED_BYTES)
    for media_type, signature in SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            return media_type
    found = MEDIA_TYPE.match(payload.headers.get("Content-Type").lower())
    declared = found[0] if found and not found[0].startswith(("multipart/", "unknown/")) else UNKNOWN
    return "text/html" if declared == UNKNOWN and HTML_START.match(start) else declared


def kind_of(media_type: str) -> MediaKind:
    if media_type in ("text/html", XHTML):
        return MediaKind.PAGE
    if media_type == "application/pdf":
        return MediaKind.PDF
    kinds = {"image": MediaKind.PICTURE, "audio": MediaKind.AUDIO, "video": MediaKind.VIDEO, "text": MediaKind.TEXT}
    is_text = media_type.endswith(("/xml", "+xml", "json", "javascript"))
    return kinds.get(media_type.partition("/")[0], MediaKind.TEXT if is_text else MediaKind.FILE)
