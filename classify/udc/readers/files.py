"""A file's bytes, whether it is gzipped or not."""

import gzip
import re
import zlib
from pathlib import Path

from django.utils.translation import gettext as _

from ingest.exceptions import Refusal
from ingest.text.tables import MAX_TABLE

_XML_START = re.compile(r"<(\?xml|!--|!DOCTYPE|[\w.-]+(:[\w.-]+)?(\s|>(?!\s*(<|a\s|\w*:))))|<(collection|record)>")


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = (gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file).read(MAX_TABLE + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise Refusal(_("The gzip file is damaged or cut short.")) from error
    except OSError as error:
        raise Refusal(_("The file cannot be read: %(cause)s.") % {"cause": error.strerror}) from error
    if len(data) > MAX_TABLE:
        raise Refusal(_("A file can have at most %(limit)d MiB once unpacked.") % {"limit": MAX_TABLE // 2**20})
    if not data.strip():
        raise Refusal(_("The file is empty."))
    return data


def head_of(data: bytes) -> str:
    """Enough to tell the format by, in any of the usual encodings."""
    return data[:4000].replace(b"\0", b"").decode("ascii", "ignore").lstrip()


def is_xml(data: bytes) -> bool:
    return bool(_XML_START.match(head_of(data)))
