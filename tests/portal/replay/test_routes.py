"""Two routes of a single-page site, captured in one second, and the places in a link's page."""

import re
from dataclasses import replace
from datetime import UTC, datetime
from html import unescape

import pytest
from django.test import RequestFactory

from ingest.access import Policy
from ingest.archive.models import Capture
from perma.snapshots import capture, dead_addresses
from portal.replay.frames import frozen_frame
from portal.replay.paths import replay_path
from search.studies.similar_pages import document_at
from tests.links import content_of, snap  # noqa: F401

SHELL = "<title>Društvo</title><main></main>"
ROUTES = {"/clanek/7": "Kozolec stoji ob poti", "/clanek/8": "Čebelnjak so prenovili"}
ACT = "<h2 id=clen-1>1.</h2><p>Rok je osem dni.<h2 id=člen-2>2.</h2><p>Rok je osem dni.<a name=konec></a>"


def frame_for(link, **where):
    request = RequestFactory().get("/")
    request.policy = Policy.load()
    return frozen_frame(request, link.code, Capture.objects.get(id=link.capture_id), **where)


def text_at(client, path):
    return content_of(client.get(unescape(path).partition("#")[0])).decode()


@pytest.fixture
def links(snap, site, monkeypatch):  # noqa: F811
    def take(url, report):
        snapshot, route = capture.take_snapshot(url, report), url.partition("#")[2]
        page = replace(snapshot.page, time=datetime(2024, 1, 2, 3, 4, 5, int(route[-1]), UTC))
        rendered = f"<title>Društvo</title><p id=uvod>{ROUTES[route]}</p><a href='#/clanek/9'>naprej</a>"
        return replace(snapshot, page=page, exchanges=[page], route=route, rendered=rendered)

    monkeypatch.setattr(dead_addresses, "take_snapshot", take)
    return [snap(f"{site.add('/app', SHELL)}#{route}") for route in ROUTES]


def test_each_route_is_a_page_of_its_own_in_search_and_in_replay(links, client, archive):
    assert sorted(archive.search("društvo").urls) == [link.url for link in links]
    for link, words in zip(links, ROUTES.values(), strict=True):
        [hit] = archive.search(words).hits
        assert (hit.url, hit.history.captures) == (link.url, 1)
        assert document_at(link.url, Policy.load()) == hit.document
        banner = text_at(client, replay_path(hit.capture))
        assert f'title="{link.url}"' in banner
        still = text_at(client, re.search('<iframe src="([^"]+)', banner)[1])
        assert words in still and '/app#/clanek/9" target="_top"' in still
        assert words in text_at(client, frame_for(link).source)
    assert frame_for(links[0], fragment="/clanek/8").missed == "/clanek/8"
    assert frame_for(links[0], fragment="uvod").source.endswith("#uvod")


def test_a_link_opens_at_the_pinpoint_asked_for_or_else_at_its_own(snap, site, client):  # noqa: F811
    link = snap(site.add("/zakon", ACT) + "#clen-1")
    places = {"": "clen-1", " #člen-2": "%C4%8Dlen-2", "%C4%8Dlen-2": "%C4%8Dlen-2", "konec": "konec", "ni": ""}
    for asked, place in places.items():
        frame = frame_for(link, fragment=asked)
        assert (frame.source.partition("#")[2], frame.missed) == (place, "" if place else asked)
    for where in ({"fragment": "člen-2", "quote": "rok je osem"}, {"fragment": "člen-2:~:text=2.-,Rok%20je,osem"}):
        before, _mark, after = text_at(client, frame_for(link, **where).source).partition("<mark")
        assert "člen-2" in before and "osem" in after


def test_a_pdf_opens_at_its_page(snap, site):  # noqa: F811
    link = snap(site.add("/a.pdf", b"%PDF-1.4\n", type="application/pdf") + "#page=2")
    assert [frame_for(link, fragment=asked).source.partition("#")[2] for asked in ("", "page=3")] == [
        "page=2",
        "page=3",
    ]
