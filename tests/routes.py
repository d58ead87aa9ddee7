"""Every route of the portal, written as the docs write it."""

import re
from typing import NamedTuple

from django.contrib.admindocs.views import simplify_regex
from django.urls import get_resolver

REPLAY = {
    "payload": "/web/<time>id_/<url>",
    "still": "/web/<time>if_/<url>",
    "replay": "/web/<time>/<url>",
    "timeline": "/web/*/<url>",
    "timemap": "/web/timemap/link/<url>",
    "timegate": "/web/<url>",
}
"""Their patterns have optional parts, so each is named by its plainest form."""


class Route(NamedTuple):
    path: str
    name: str
    pattern: object


def all_routes(patterns=None, prefix=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        written = prefix + str(pattern.pattern).removeprefix("^")
        if hasattr(pattern, "url_patterns"):
            yield from all_routes(pattern.url_patterns, written)
        else:
            path = re.sub(r"<\w+:", "<", simplify_regex(written)).replace("\\", "")
            yield Route(REPLAY.get(pattern.name, path.rstrip("/") if "/?$" in written else path), pattern.name, pattern)
