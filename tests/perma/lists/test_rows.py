import socket
from datetime import date

import pytest

from ingest.access import Policy, viewer_for
from ingest.access.rules import add_rule
from ingest.archive.models import Capture
from ingest.collect.fetch.exchanges import Exchange, FetchRequest
from ingest.exceptions import Refusal
from perma.links.actions import withdraw
from perma.links.capture_links import cite_capture
from perma.lists import editing, ordering
from perma.lists.rows import offers_for
from perma.models import Link
from perma.papers.paper import CitedAddress
from perma.snapshots.capture import Snapshot
from perma.snapshots.dead_addresses import is_missing
from portal.replay.paths import replay_path
from tests.sites import Site
from tests.source_lists import law, routed, rows


def test_a_dead_address_is_never_done_and_an_outage_is_not_dead(listed, site):
    closed = Site()
    closed.stop()
    site.add("/", law(title="Domov"))
    expected = {
        site.add("/zakon", law()): "done",
        site.url("/ni"): "dead",
        site.add("/mehka", "<title>Stran ne obstaja</title><h1>Stran ne obstaja</h1>"): "dead",
        site.add("/stara", status=302, headers={"Location": "/"}): "dead",
        site.add("/index.html", status=301, headers={"Location": "/"}): "done",
        closed.url("/zakon"): "dead",
        site.add("/izpad", "Vzdrževanje", status=503): "failed",
        "ftp://a.localhost/": "failed",
    }
    made = rows(listed(*expected))
    assert {row.url: row.state for row in made} == expected
    assert all(bool(row.error) != bool(row.cited_link) for row in made)


def test_readings_are_tried_in_order_and_give_way_only_when_dead(listed, site):
    cut, whole, down = site.add("/za", law()), site.add("/za-kon", law()), site.add("/izpad", status=503)
    first, second, dead, failed = rows(
        listed(
            CitedAddress(whole, (cut,)),
            CitedAddress(f"{whole}Novak", (site.url("/zakon"), f"{whole}#clen-20", cut)),
            CitedAddress(site.url("/ni"), (site.url("/n"),)),
            CitedAddress(down, (cut,)),
        )
    )
    assert (first.link.url, first.message) == (whole, "")
    assert (second.link.url, second.pinpoint, second.state) == (whole, "clen-20", "done") and "Novak" in second.message
    assert [(row.link.url, row.state) for row in (dead, failed)] == [(site.url("/ni"), "dead"), (down, "failed")]
    assert "/za" not in [request.path for request in site.requests] and Link.objects.count() == 4


def test_pinpoints_share_a_snapshot_and_are_mended_together(listed, site, archive, reader):
    url, policy = site.url("/zakn"), Policy.load(viewer_for(reader))
    source_list = listed(f"{url}#clen-5", f"{url}#clen-20", private=True)
    assert Link.objects.count() == 1
    editing.change_list(source_list, private=False)
    editing.edit_entry(rows(source_list)[0], policy, url=site.add("/zakon", law()))
    archive.catch_up()
    editing.add_entries(source_list, editing.entries_in(f"Novak, Zakon ({site.url('/zakon')}#uvod).\n" * 2), policy)
    link = Link.objects.get(url=site.url("/zakon"))
    assert [row.cited_link for row in rows(source_list)] == [
        f"{link.address}?at={pinpoint}" for pinpoint in ("clen-5", "clen-20", "uvod")
    ]
    assert link.private


def test_a_retry_takes_the_page_once_it_is_back(listed, site, archive):
    source_list = listed(site.add("/zakon", status=503), site.add("/drugi", law()))
    site.add("/zakon", law())
    assert editing.retry_rows(rows(source_list)) == 1
    archive.catch_up()
    assert [row.state for row in rows(source_list)] == ["done", "done"] and editing.retry_rows(rows(source_list)) == 0


def test_a_dead_address_is_offered_the_nearest_good_and_open_capture(listed, site, archive):
    url = site.url("/zakon")
    early, near = (archive.add(url, law(title=time), time=time) for time in ("20150101000000", "20200901000000"))
    archive.add(url, "Ni", status=404, time="20200601000000")
    archive.add(url, law(title="Skrito"), time="20200602000000", collection="skrito", unpublished=True)
    archive.add(url, law(title="Pozno"), time="20230101000000")
    source_list = listed(f"{url}#clen-5", f"{url}#clen-20", site.url("/nikoli"), paper_date=date(2020, 6, 1))
    assert list(offers_for(source_list, rows(source_list)).values()) == [near, near]
    add_rule("capture", near.id, "block", reason="Sklep")
    editing.change_list(source_list, paper_date=date(2018, 6, 1))
    assert editing.take_capture(rows(source_list)[0]).capture_id == early.id
    assert [(row.state, row.pinpoint) for row in rows(source_list)] == [
        ("done", "clen-5"), ("done", "clen-20"), ("dead", ""),
    ]  # fmt: skip


def test_a_fault_on_the_archives_own_side_makes_no_address_dead(listed, site, settings, monkeypatch):
    def no_name_server(*question, **options):
        raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")

    with monkeypatch.context() as patch:
        patch.setattr(socket, "getaddrinfo", no_name_server)
        made = rows(listed("http://zakon.test/"))
    proxy = Site()
    proxy.stop()
    for settings.HRAMBA_FETCH_PROXY in (proxy.url("/"), "http://"):
        made += rows(listed(site.add("/zakon", law())))
    assert [row.state for row in made] == ["failed"] * 3


def test_an_address_that_leads_to_a_route_of_the_home_page_is_not_dead():
    home = Exchange(FetchRequest("https://a.example/"), 200, "OK", (), b"")
    snapshots = (Snapshot(Link.Method.BROWSER, home, [home], route=route) for route in ("", "/home", "/clanek/7"))
    assert [is_missing("https://a.example/clanek/7", snapshot) for snapshot in snapshots] == [True, True, False]


def test_no_capture_is_offered_whose_link_would_be_another_pages_or_withdrawn(listed, site, archive):
    frame, old = site.add("/okvir", law()), archive.add(site.url("/staro"), law())
    listed(site.add("/stran", law(around="<iframe src=/okvir></iframe>")))
    withdraw(cite_capture(old), "Sklep", legal=True)
    site.add("/okvir", status=404)
    source_list = listed(frame, old.url)
    assert offers_for(source_list, rows(source_list)) == {}


def test_an_address_in_the_archive_cites_the_capture_that_it_shows(listed, archive, settings):
    url = "https://a.example/"
    archive.add(url, law(title="Januar"), time="20200102000000")
    july = archive.add(url, law(title="Julij"), time="20200701000000")
    archive.add_records(*(routed(url, route, "20210101000000") for route in ("/prva", "/druga")))
    first, second = (Capture.objects.get(refers_to__route=route) for route in ("/prva", "/druga"))
    Capture.objects.filter(id=second.id).update(time=second.time.replace(microsecond=5))
    second.refresh_from_db()
    paths = {f"/web/2020/{url}": july, replay_path(second): second, f"/web/2020/{url}#/prva": first}
    made = rows(listed(*(settings.HRAMBA_BASE_URL + path for path in paths)))
    assert [row.link and row.link.capture_id for row in made] == [capture.id for capture in paths.values()]


def test_an_authors_kept_papers_have_a_limit(listed, site, monkeypatch):
    monkeypatch.setattr(ordering, "MAX_KEPT_PAPERS", 5)
    listed("ftp://a.localhost/", paper=ordering.PaperFile("a.odt", b"abc"))
    with pytest.raises(Refusal, match="papers"):
        listed("ftp://a.localhost/", paper=ordering.PaperFile("b.odt", b"abc"))
