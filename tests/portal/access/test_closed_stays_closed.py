"""A rule does what was typed, and says what it did."""

import io
import json
from datetime import date

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from ingest.access import PUBLIC, Policy, Viewer, viewer_for
from ingest.access.rules import add_rule
from ingest.archive.models import ArchiveFile, Collection, Rule
from ingest.archive.storage import home
from portal.access.models import Report
from tests import warcs
from tests.browsers import Tab, browser

URL, OTHER = "https://www.r.example/clanek", "https://kopija.example/a"
PAGE = "<title>Članek</title><p>Lutkovno gledališče</p>"


@pytest.fixture
def capture(archive):
    return archive.add(URL, PAGE)


@pytest.fixture
def api(librarian):
    client = Client()
    client.force_login(librarian)
    return client


def rule(*arguments):
    out = io.StringIO()
    call_command("rule", *arguments, "--json", stdout=out, stderr=io.StringIO())
    return json.loads(out.getvalue())


def readable(viewer=PUBLIC):
    return set(Policy.load(viewer).captures(readable=True).values_list("url", flat=True))


def test_an_exception_holds_for_its_role_networks_and_days(capture, reader, librarian):
    rule("hide", "domain", "r.example")
    rule("allow", "url", URL, "--role", "librarian", "--networks", "192.0.2.0/24", "--until", "2090-01-01")
    assert readable() == readable(viewer_for(reader)) == set()
    assert readable(viewer_for(librarian)) == readable(Viewer(address="192.0.2.7")) == {URL}
    Rule.objects.filter(effect="allow").update(until=date(2020, 1, 1))
    assert readable(viewer_for(librarian)) == set()


@pytest.mark.parametrize(
    "words",
    [
        "hide url r.example --until 2090-01-01",
        "hide url r.example --role reader",
        "allow url r.example --age-days 3",
        "allow url r.example --networks ,",
        "allow url r.example --keep-exceptions",
        "list --role reader",
    ],
)
def test_an_option_that_cannot_hold_is_refused(db, words):
    with pytest.raises(CommandError):
        rule(*words.split())
    assert not Rule.objects.exists()


def test_an_exception_for_www_opens_no_other_host(archive):
    urls = [URL, "https://a.www.r.example/", "https://intranet.r.example/", "https://www2.r.example/"]
    archive.add_records(*(warcs.response(url, PAGE) for url in urls))
    add_rule("domain", "www.r.example", "hide")
    stored_by_release_1 = Rule.objects.create(scope="domain", target="www.r.example", effect="allow")
    assert readable() == set()
    stored_by_release_1.delete()
    add_rule("domain", "www.r.example", "allow")
    assert readable() == set(archive.search("gledalisce").urls) == set(urls[:2])


@pytest.mark.parametrize("target", [("domain", "r.example"), ("collection", "main")])
def test_a_closing_rule_ends_the_exceptions_inside_it_unless_they_are_kept(capture, target):
    inside, outside = add_rule("url", URL, "allow"), add_rule("url", OTHER, "allow")
    kept = rule("hide", *target, "--keep-exceptions")
    assert (kept["ended"], kept["still_public"]["urls"], readable()) == ([], [URL], {URL})
    again = rule("hide", *target)
    assert ([ended["id"] for ended in again["ended"]], again["is_new"], readable()) == ([inside.id], False, set())
    assert set(Rule.objects.values_list("id", flat=True)) == {outside.id, kept["rules"][0]["id"]}


def test_the_form_lists_the_exceptions_before_it_ends_any(capture, librarian):
    kept, _ended = add_rule("url", URL, "allow"), add_rule("prefix", "r.example/javno/", "allow")
    tab = Tab(browser(librarian), "/rules/new", "target").send(scope="domain", target="r.example", effect="hide")
    assert "not in force yet" in tab.text and Rule.objects.count() == 2
    assert "Exceptions ended (1): http://r.example/javno/" in tab.send(keep=str(kept.id)).text
    assert readable() == {URL}


@pytest.mark.parametrize(
    "pasted", ["/web/2020/{url}", "https://arhiv.example/web/20200101000000id_/{url}", "/web/*/{url}", "/captures/{id}"]
)
def test_the_archives_own_address_stands_for_the_original(capture, api, pasted):
    sent = {"scope": "url", "target": pasted.format(url=URL, id=capture.id), "effect": "hide"}
    made = api.post("/api/v1/rules", sent, "application/json").json()
    assert (made["target"], made["captures"], made["warnings"], readable()) == (URL, 1, [], set())
    assert api.post("/api/v1/rules", sent | {"untill": "2090-01-01"}, "application/json").status_code in (400, 422)
    assert rule("hide", "capture", f"/web/2020/{URL}")["rules"][0]["target"] == capture.id


def test_a_rule_that_covers_nothing_says_so_and_is_made_once(capture, librarian):
    for target in ("r.exmaple/a", "https://r.exmaple/a"):
        tab = Tab(browser(librarian), "/rules/new", "target").send(target=target, effect="hide")
        assert "covers no capture" in tab.text and "in force" not in tab.text
    assert Rule.objects.count() == 1


def test_identical_captures_are_offered_ticked(archive, capture, librarian):
    twin = archive.add(OTHER, PAGE)
    tab = Tab(browser(librarian), f"/rules/new?scope=capture&target={capture.id}", "target")
    assert tab.values["identical"] == [twin.id] and "<time" not in tab.text
    assert tab.send(effect="block").response.status_code == 400
    assert "covers 1 capture" in tab.send(reason="Sklep").text and readable() == set()


def test_closing_a_collection_says_what_is_still_public_and_a_release_what_it_opens(archive, capture, librarian, api):
    archive.add_records(warcs.response(OTHER, PAGE), warcs.response(f"{OTHER}b", "<p>b</p>"), collection="novo")
    tab = Tab(browser(librarian), "/collections/novo/edit", "published").send(published="no")
    assert f"is still public, in main: {URL}" in tab.text and "Releasing it opens 2 captures." in tab.text
    changed = api.patch("/api/v1/collections/novo", {"published": False}, "application/json").json()
    assert (changed["opens"], changed["still_public"]["urls"]) == (2, [URL])


def test_an_unpublished_ingest_says_what_is_public_already(capture):
    out = io.StringIO()
    path = home() / ArchiveFile.objects.get().path
    call_command("ingest", str(path), "--unpublished", "--workers", "1", "--json", stdout=out, stderr=io.StringIO())
    assert json.loads(out.getvalue())["still_public"]["urls"] == [URL]


def test_staff_see_an_embargoed_collection_marked(capture, client, api):
    add_rule("collection", "main", "embargo", until=date(2999, 1, 1))
    assert all("under embargo" in api.get(path).text for path in ("/collections", "/collections/main"))
    assert client.get("/collections/main").status_code == 404


def test_a_patch_changes_what_is_sent_and_refuses_the_unknown(archive, api):
    archive.add(URL, PAGE, collection="novo", unpublished=True)
    sent = [{"title": "Nova"}, {"description": "Opis"}, {"title": "X", "publish": True}, {"title": " "}]
    answers = [api.patch("/api/v1/collections/novo", change, "application/json") for change in sent]
    assert [answer.status_code == 200 for answer in answers] == [True, True, False, False]
    assert Collection.objects.filter(title="Nova", description="Opis", published=False).exists()


def test_a_report_is_sent_once_and_two_tabs_lose_no_outcome(capture, librarian):
    for _again in range(2):
        Tab(browser(), f"/report/{capture.id}", "message").send(kind="other", message="Moj naslov")
    first, second = (Tab(browser(librarian), "/reports", "outcome") for _tab in range(2))
    first.send(outcome="Skrito.")
    assert "Skrito." in second.send(outcome="Blokirano.").text and Report.objects.get().outcome == "Skrito."
    second.send()
    assert Report.objects.get().outcome == "Blokirano."
