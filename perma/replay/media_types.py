"""A payload's media type. Replay forbids browsers to sniff, so it corrects wrong labels itself."""

import re
from enum import StrEnum

from ingest.archive.payloads import Payload
from ingest.text.file_types import PDF, SNIFF_SIZE, sniff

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
    """Return the sniffed type of an image, font or PDF; else the declared type; else HTML if it looks like HTML."""
    sniffed = sniff(payload.read(SNIFF_SIZE))
    if sniffed.startswith(("image/", "font/", PDF)):
        return sniffed
    found = MEDIA_TYPE.match(payload.headers.get("Content-Type").lower())
    declared = found[0] if found and not found[0].startswith(("multipart/", "unknown/")) else UNKNOWN
    return sniffed if declared == UNKNOWN and sniffed == "text/html" else declared


def kind_of(media_type: str) -> MediaKind:
    if media_type in ("text/html", XHTML):
        return MediaKind.PAGE
    if media_type == PDF:
        return MediaKind.PDF
    kinds = {"image": MediaKind.PICTURE, "audio": MediaKind.AUDIO, "video": MediaKind.VIDEO, "text": MediaKind.TEXT}
    is_text = media_type.endswith(("/xml", "+xml", "json", "javascript"))
    return kinds.get(media_type.partition("/")[0], MediaKind.TEXT if is_text else MediaKind.FILE)
