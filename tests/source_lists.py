"""Source lists for tests: `from tests.source_lists import listed`."""

import pytest

from ingest.access import Policy, viewer_for
from ingest.pipeline.capture_parser import ROUTE
from perma.lists import checks
from perma.lists.ordering import order_list
from perma.lists.rows import rows_of
from perma.papers.paper import CitedAddress
from perma.snapshots.snapshot_jobs import SnapshotOrder
from tests import warcs

FIRST = "Vsakdo ima pravico do dostopa do informacij javnega značaja, s katerimi razpolagajo organi."
SECOND = "Organ odloči o zahtevi najkasneje v 20 delovnih dneh od dneva prejema popolne zahteve."


def law(first=FIRST, second=SECOND, around="", title="Zakon o dostopu"):
    return (
        f'<!doctype html><html lang="sl"><title>{title}</title><meta name="author" content="Ana Novak">'
        f'{around}<main><h1>{title}</h1><p id="clen-5">{first}</p><p id="clen-20">{second}</p></main>'
    )


def routed(url, route, time):
    """Return the record of a single-page site's page, as a snapshot of this route writes it."""
    return warcs.response(url, law(title=route), time=time, fields={ROUTE: route})


def rows(source_list):
    return rows_of(source_list, Policy.load(viewer_for(source_list.author)))


@pytest.fixture
def listed(archive, site, settings, reader, monkeypatch):
    """`listed(*addresses)` orders a list to its end, without a browser."""
    settings.HRAMBA_CHROMIUM = "off"
    monkeypatch.setattr(checks, "SECONDS_BETWEEN_VISITS", 0)

    def order(*addresses, private=False, **options):
        sources = [CitedAddress(address) if isinstance(address, str) else address for address in addresses]
        source_list = order_list(sources, SnapshotOrder("", reader, private=private), "Diploma", **options)
        archive.catch_up()
        return source_list

    return order
