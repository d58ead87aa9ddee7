from dataclasses import replace

import pytest

from ingest.access import Policy
from ingest.access.rules import add_rule
from ingest.archive.models import Capture
from perma.replay.embedded_captures import captures_shown
from perma.snapshots import capture, dead_addresses
from portal.replay.paths import replay_path
from tests.links import content_of

SENT = "<title>Spored</title><main></main><script>fill()</script>"
RENDERED = "<title>Spored</title><main><p>Nocoj igrajo pravljico o zlati ptici.</p></main>"


@pytest.fixture
def link(snap, site, monkeypatch):
    take = capture.take_snapshot
    monkeypatch.setattr(dead_addresses, "take_snapshot", lambda *asked: replace(take(*asked), rendered=RENDERED))
    return snap(site.add("/spored", SENT))


def text_of(client, path):
    return content_of(client.get(path)).decode()


def test_protocols_and_the_timeline_know_only_what_the_site_sent(link, client):
    page, rendered = (Capture.objects.get(id=pk) for pk in (link.capture_id, link.rendered_id))
    for prefix in ("/web", f"/frozen/{link.code}"):
        for time in (page.timestamp, rendered.timestamp, "2999"):
            assert text_of(client, f"{prefix}/{time}id_/{page.url}") == SENT
    for path in (f"/cdx?url={page.url}", f"/web/timemap/link/{page.url}", f"/web/*/{page.url}", replay_path(page)):
        listed = text_of(client, path)
        assert page.timestamp in listed and rendered.timestamp not in listed
    assert client.get(f"/web/{page.url}")["Location"].endswith(replay_path(page))
    assert [item["id"] for item in client.get("/api/v1/captures", {"url": page.url}).json()["items"]] == [page.id]


def test_still_views_show_the_rendered_page_while_it_is_open(link, client, archive):
    page, [hit] = Capture.objects.get(id=link.capture_id), archive.search("zlata ptica").hits
    assert replay_path(hit.capture) == replay_path(page)
    assert (hit.as_json()["captures"], hit.as_json()["versions"]) == (1, 1)
    for path in (replay_path(hit.capture, "if_"), f"/frozen/{link.code}/page"):
        assert "zlati ptici" in text_of(client, path)
    assert hit.capture in captures_shown(page, Policy.load()).captures
    add_rule("capture", link.rendered_id, "hide")
    assert "zlati ptici" not in text_of(client, replay_path(page, "if_"))
