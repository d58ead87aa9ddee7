"""Parsing of a server's listen address."""

import re

from django.utils.translation import gettext as _

from ingest.exceptions import Refusal


def host_and_port(text: str) -> tuple[str, int]:
    """Parse `host:port`. A port alone means loopback."""
    found = re.fullmatch(r"(?:([A-Za-z0-9.-]*):)?([0-9]{1,5})", text.strip())
    if not found or int(found[2]) > 65_535:
        raise Refusal(_("“%s” is not a place to listen, such as 127.0.0.1:8080.") % text[:100])
    return found[1] or "127.0.0.1", int(found[2])
