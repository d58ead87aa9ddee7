from datetime import date

from ingest.access import Policy, viewer_for
from ingest.access.rules import add_rule
from perma.lists import editing
from perma.lists.rows import offers_for
from perma.models import Link
from perma.papers.paper import CitedAddress
from tests.sites import Site
from tests.source_lists import law, rows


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
