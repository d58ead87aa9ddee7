import json
from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from ingest.access import Policy, viewer_for
from ingest.access.rules import add_rule
from ingest.archive.models import Capture
from ingest.jobs.runner import run_now
from ingest.preservation.purge_orders import order_purge
from ingest.preservation.purge_plans import plan_purge
from perma.links.actions import delete_link
from perma.lists import editing, live_pages
from perma.lists.checks import LONGEST_OUTAGE, request_check
from perma.lists.listings import listed_rows, published_listing
from perma.lists.publishing import publish
from perma.models import Publication, SourceCheck
from tests import needs
from tests.sites import Site
from tests.source_lists import FIRST, SECOND, law, rows

QUOTE = "#:~:text=20%20delovnih%20dneh"


def checked(source_list, archive):
    request_check(source_list)
    archive.catch_up()
    policy = Policy.load(viewer_for(source_list.author))
    return [source.check for source in listed_rows(source_list, rows(source_list), policy).values()]


def test_each_fate_of_a_source_is_told_apart(listed, site, archive):
    moved = {"status": 301, "headers": {"Location": site.add("/nova", law())}}
    fates = {
        "/ista": ({"body": law(around="<nav><a href=/>Meni</a></nav>")}, "live", "", "stands"),
        "/drugje": ({"body": law(first="Črtano je bilo vse, kar je tu pisalo.")}, "changed", "", "stands"),
        "/citat": ({"body": law(second=SECOND.replace("20", "30"))}, "changed", "", "lost"),
        "/seli": (moved, "moved", "", "stands"),
        "/ni": ({"status": 404}, "gone", "not_found", None),
        "/mehka": ({"body": "<title>Stran ne obstaja</title><h1>Stran ne obstaja</h1>"}, "gone", "not_found", None),
        "/stara": ({"status": 302, "headers": {"Location": site.add("/", "Dobrodošli")}}, "gone", "not_found", None),
        "/izpad": ({"status": 503}, "unreachable", "error", None),
        "/robot": ({"body": "<title>Just a moment...</title><h1>Are you a robot?</h1>"}, "unreachable", "wall", None),
        "/skript": (
            {"body": "<title>Zakon</title><div id=app></div><script></script>"},
            "unreachable",
            "scripts",
            None,
        ),
    }
    source_list = listed(*(site.add(path, law()) + QUOTE for path in fates))
    for path, (answer, *_expected) in fates.items():
        site.add(path, **answer)
    found = dict(zip(fates, checked(source_list, archive), strict=True))
    assert {path: (check.found.state, check.found.cause, check.quote_state) for path, check in found.items()} == {
        path: tuple(expected) for path, (_answer, *expected) in fates.items()
    }
    assert found["/seli"].found.moved_to == site.url("/nova")
    assert [run for run in found["/citat"].found.difference[0] if run[0] != "="] == [["-", "20"], ["+", "30"]]


def test_a_server_that_is_away_is_gone_only_after_weeks_and_the_guard_holds(listed, archive, settings):
    server = Site()
    source_list = listed(server.add("/zakon", law()) + "#:~:text=tega%20ni")
    assert checked(source_list, archive)[0].quote_state == "not_in_copy"
    allowed, settings.HRAMBA_FETCH_ALLOW, asked = settings.HRAMBA_FETCH_ALLOW, [], len(server.requests)
    assert checked(source_list, archive)[0].found.cause == "not_allowed" and len(server.requests) == asked
    settings.HRAMBA_FETCH_ALLOW = allowed
    server.stop()
    assert [checked(source_list, archive)[0].found.state for _again in range(2)] == ["unreachable"] * 2
    SourceCheck.objects.update(failing_since=F("failing_since") - LONGEST_OUTAGE)
    assert checked(source_list, archive)[0].found.state == "gone"
    order_purge(plan_purge([Capture.objects.get(id=rows(source_list)[0].link.capture_id)]), "Sklep")
    assert not SourceCheck.objects.exists()


def test_a_published_list_is_checked_monthly_without_what_is_private(listed, site, archive, reader):
    source_list, policy = listed(site.add("/zakon", law())), Policy.load(viewer_for(reader))
    editing.change_list(source_list, private=True)
    editing.add_entries(source_list, editing.entries_in(site.add("/zasebno", law())), policy)
    archive.catch_up()
    publish(source_list, policy)
    reader.is_active = False
    reader.save()
    site.requests.clear()
    assert [run_now("monthly-list-checks").result["lists"] for _again in range(2)] == [1, 0]
    assert [request.path for request in site.requests] == ["/zakon"]
    assert timedelta(days=29) < Publication.objects.get().check_due_at - timezone.now() <= timedelta(days=30)


def test_a_page_that_scripts_build_is_compared_as_shown_and_its_routes_get_snapshots(listed, site, archive, settings):
    settings.HRAMBA_CHROMIUM = needs.program("chromium", "chromium-browser", "google-chrome")
    script = """fetch("/besedilo" + (location.hash == "#stik" ? "-stik" : "")).then(answer => answer.text())
      .then(text => document.querySelector("main").innerHTML = `<p id="clen-5">${text}</p>`)"""
    url = site.add("/app", f"<!doctype html><title>Zakon</title><main></main><script>{script}</script>")
    site.add("/besedilo", FIRST)
    site.add("/besedilo-stik", SECOND)
    source_list = listed(f"{url}#clen-5", f"{url}#stik")
    assert [row.link.url for row in rows(source_list)] == [url, f"{url}#stik"]
    site.add("/besedilo", FIRST.replace("Vsakdo", "Državljan"))
    changed, same = (check.found for check in checked(source_list, archive))
    assert (changed.state, changed.difference[0][:2]) == ("changed", [["-", "Vsakdo"], ["+", "Državljan"]])
    assert same.state == "live"


def test_a_difference_goes_with_any_text_that_it_may_quote(listed, site, archive, reader, monkeypatch):
    urls = [site.add(path, law()) for path in ("/izbrisana", "/dopisana", "/ostane")]
    source_list = listed(*urls)
    deleted, _added_to, kept = (row.link for row in rows(source_list))
    for path in ("/izbrisana", "/dopisana", "/ostane"):
        site.add(path, law(first="Sosed\0 je tat, kar vsi vedo."))
    assert all("\\u0000" not in json.dumps(check.found.difference) for check in checked(source_list, archive))
    delete_link(deleted, by=reader)
    order_purge(plan_purge([archive.add(urls[1], law(first="Sosed je tat, kar vsi vedo."))]), "Sklep")
    assert [check.link for check in SourceCheck.objects.all()] == [kept]

    def deleted_meanwhile(source, quotes):
        delete_link(source.link, by=reader)
        return live_pages.Finding(SourceCheck.State.CHANGED)

    monkeypatch.setattr(live_pages, "check_source", deleted_meanwhile)
    checked(source_list, archive)
    assert not SourceCheck.objects.exists()


def test_a_list_whose_check_breaks_holds_up_no_other(listed, site, reader, monkeypatch):
    for path in ("/prva", "/druga"):
        publish(listed(site.add(path, law())), Policy.load(viewer_for(reader)))
    works = live_pages.check_source
    monkeypatch.setattr(
        live_pages, "check_source", lambda *asked: 1 / ("prva" not in asked[0].link.url) and works(*asked)
    )
    with pytest.raises(ZeroDivisionError):
        run_now("monthly-list-checks")
    assert run_now("monthly-list-checks").result == {"lists": 1}


def test_a_published_list_shows_nothing_of_the_live_web_that_a_rule_would_close(
    listed, site, archive, reader, settings
):
    old, closed = archive.add(site.add("/zakon", law(first="Novo besedilo.")), law(), time="2015"), Site()
    closed.stop()
    replayed = f"{settings.HRAMBA_BASE_URL}/web/2015/{old.url}"
    source_list = listed(replayed, site.add("/seli", law()), closed.url("/skrito"))
    site.add("/seli", status=301, headers={"Location": site.add("/prepovedano", law(first="Prepovedano besedilo."))})
    checked(source_list, archive)
    publication = publish(source_list, Policy.load(viewer_for(reader)))

    def seen():
        listing = published_listing(publication)
        found = [source.check.found for source in listing.sources]
        return [(check.state, bool(check.difference), bool(check.moved_to)) for check in found], len(listing.dead_urls)

    assert seen() == ([("changed", True, False), ("moved", True, True)], 1)
    add_rule("url", old.url, "embargo", age_days=365)
    for url in (site.url("/prepovedano"), closed.url("/skrito")):
        add_rule("url", url, "hide")
    assert seen() == ([("changed", False, False), ("moved", False, False)], 0)
