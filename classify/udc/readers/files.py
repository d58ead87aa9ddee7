"""A file's bytes, whether it is gzipped or not."""

import re
from pathlib import Path

from django.utils.translation import gettext as _

from ingest.exceptions import Refusal
from ingest.text.charsets import decode
from ingest.text.file_types import gunzipped
from ingest.text.tables import MAX_TABLE

_XML_START = re.compile(r"<(\?xml|!--|!DOCTYPE|[\w.-]+(:[\w.-]+)?(\s|>(?!\s*(<|a\s|\w*:))))|<(collection|record)>")


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file, gunzipped(file) as stream:
            data = stream.read(MAX_TABLE + 1)
    except OSError as error:
        raise Refusal(_("The file cannot be read: %(cause)s.") % {"cause": error.strerror}) from error
    if len(data) > MAX_TABLE:
        raise Refusal(_("A file can have at most %(limit)d MiB once unpacked.") % {"limit": MAX_TABLE // 2**20})
    if not data.strip():
        raise Refusal(_("The file is empty."))
    return data


def head_of(data: bytes) -> str:
    """Return the start of a file as text, enough to tell its format."""
    return decode(data[:4000]).lstrip()


def is_xml(data: bytes) -> bool:
    return bool(_XML_START.match(head_of(data)))
