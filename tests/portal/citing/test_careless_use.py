import importlib

import pytest
from django.apps import apps
from django.core.management import call_command
from django.test import Client

from ingest.access.rules import add_rule
from ingest.archive import ledger, ledger_files
from ingest.archive.collections import ensure_collection, publish
from ingest.archive.memberships import set_collections
from ingest.archive.models import Capture, Collection
from ingest.preservation.purge_orders import order_purge
from ingest.preservation.purge_plans import plan_purge
from perma.links import actions
from perma.links.capture_links import cite_capture
from perma.links.folders import make_folder, top_folder
from perma.links.link_entries import apply_entry
from perma.links.organisations import add_member, make_organisation, owners_of
from perma.models import Folder, Link, SourceList
from portal.accounts.api_keys import make_key
from portal.extraction.schedules import schedule_captures
from tests.browsers import Tab, browser
from tests.links import ARTICLE, content_of

JSON = "application/json"
TOKEN = "/posta?access_token=s3cr3t"
MIGRATION = importlib.import_module("perma.migrations.0003_owners_and_permanence")


def program_of(user):
    return Client(headers={"Authorization": f"ApiKey {make_key(user)}"})


@pytest.fixture
def bor(django_user_model):
    return django_user_model.objects.create_user("Bor")


@pytest.fixture
def journal(reader, bor):
    organisation = make_organisation(reader, "Pravnik")
    add_member(organisation, "Bor")
    return organisation


@pytest.mark.parametrize("redirected", [False, True])
def test_an_address_with_a_token_is_private_on_every_way_in(snap, site, archive, librarian, redirected):
    site.add("/posta", ARTICLE)
    url = secret = site.add(TOKEN, ARTICLE)
    if redirected:
        url = site.add("/kratko", status=302, headers={"Location": secret})
    author, program = browser(librarian), program_of(librarian)
    Tab(author, "/snapshot", "url").send(url=url)
    review = Tab(author, "/snapshot/batches", "addresses").send(addresses=url)
    Tab(author, review.address, "added").send()
    program.post("/api/v1/snapshots", {"url": url}, JSON)
    program.post("/v1/archives", {"url": url, "is_private": False}, JSON)
    program.post("/v1/archives/batches", {"urls": [url]}, JSON)
    call_command("snapshot", url, "--user", librarian.username)
    with pytest.raises(SystemExit, match="1"):
        call_command("snapshot", url)
    schedule_captures(url, 24, librarian)
    archive.catch_up()
    links = Link.objects.filter(state="done")
    assert [link.private for link in links] == [True] * 7 and not Capture.objects.filter(owner=None).exists()
    assert archive.search("lutke").urls == []
    for address in ("/v1/public/archives", "/oai?verb=ListRecords&metadataPrefix=oai_dc", f"/cdx?url={site.url('/*')}"):
        assert b"s3cr3t" not in content_of(Client().get(address)), address
    code = links[0].code
    for told in (author.get(f"/p/{code}"), program.get(f"/v1/archives/{code}"), program.get(f"/api/v1/links/{code}")):
        assert "a key or a password" in told.text
    Tab(author, f"/p/{code}/edit", "title").send(private=None)
    assert "a key or a password" not in Tab(Client(), f"/p/{code}").text and archive.search("lutke").urls == [secret]


def test_a_scheduled_page_opens_and_closes_with_its_collection(snap, site, archive, librarian):
    url = site.add("/osnutek", ARTICLE)
    archive.add(url, "<p>Prej", collection="Zapuščina", unpublished=True)
    schedule, collection = schedule_captures(url, 24, librarian), Collection.objects.get(name="zapuscina")

    def statuses():
        return [Client().get(f"/p/{link.code}").status_code for link in Link.objects.all()]

    archive.catch_up()
    assert statuses() == [404] and archive.search("lutke").urls == []
    publish(collection)
    schedule_captures(schedule.url, 24, librarian)
    archive.catch_up()
    assert statuses() == [200, 200] and archive.search("lutke").urls == [url]
    publish(collection, False)
    assert statuses() == [404, 404]


def test_an_edit_does_not_publish_a_snapshot_that_staff_have_moved(snap, reader):
    link = snap()
    set_collections(Capture.objects.get(id=link.capture_id).volume.file, [ensure_collection("Zaprto", published=False)])
    actions.change_link(link, by=reader, title="Nov naslov")
    assert Client().get(f"/p/{link.code}").status_code == 404


def test_a_second_tab_keeps_a_link_private_and_the_first_says_where_it_is_still_public(snap, reader):
    link, _other = snap(), snap()
    first, second = (Tab(browser(reader), f"/p/{link.code}/edit", "title") for _ in range(2))
    assert "Other captures of this address (1)" in first.send(private="on").text
    second.send(notes="Opomba")
    link.refresh_from_db()
    assert (link.private, link.notes) == (True, "Opomba")


def test_refused_folder_and_member_forms_keep_what_was_typed(archive, reader, journal):
    folder, author = make_folder(top_folder(reader), "Diploma"), browser(reader)
    first, second = (Tab(author, f"/links/folders/{folder.id}", "seen") for _ in range(2))
    first.send(name="Magisterij")
    assert "became “Magisterij”" in second.send(name="Doktorat").text and second.values["name"] == ["Doktorat"]
    refused = Tab(author, "/links", "name").send(name="Magisterij")
    assert (refused.response.status_code, refused.values["name"]) == (400, ["Magisterij"])
    refused = Tab(author, f"/links/organisations/{journal.id}", "username").send(username="Nihče")
    assert (refused.response.status_code, refused.values["username"]) == (400, ["Nihče"])


def test_a_second_tab_keeps_an_organisations_links_private(archive, reader, journal):
    first, second = (Tab(browser(reader), f"/links/organisations/{journal.id}", "seen") for _ in range(2))
    first.send(default_to_private="on")
    second.send(name="Revija")
    journal.refresh_from_db()
    assert (journal.name, journal.default_to_private) == ("Revija", True)


def test_a_double_click_makes_one_link_list_and_folder(snap, site, reader):
    for address, field in (("/snapshot", "url"), ("/lists", "name"), ("/links", "name")):
        tab = Tab(browser(reader), address, field)
        assert [tab.post(**{field: site.url()}).status_code < 400 for _ in range(2)] == [True, True]
    assert (Link.objects.count(), SourceList.objects.count(), Folder.objects.exclude(parent=None).count()) == (1, 1, 1)


def test_a_wish_for_privacy_is_obeyed_or_refused_by_both_apis(snap, site, reader):
    program, url = program_of(reader), site.url()
    assert program.post("/api/v1/snapshots", {"url": url, "is_private": True}, JSON).status_code in (400, 422)
    assert program.post("/v1/archives", {"url": url, "private": True}, JSON).status_code == 400
    assert program.post("/v1/archives?is_private=true", {"url": url}, JSON).status_code == 400
    program.post("/v1/archives/batches", {"urls": [url], "is_private": True, "human": True}, JSON)
    assert Link.objects.get().private


def test_only_an_owner_manages_members_and_the_links_of_others(snap, reader, bor, journal):
    link, own = snap(folder=journal.folders.get(), private=True), snap(author=bor, folder=journal.folders.get())
    member, owner, address = program_of(bor), Client(), f"/links/organisations/{journal.id}"
    assert member.delete(f"/v1/archives/{link.code}").status_code == 403
    assert member.delete(f"/api/v1/links/{link.code}").status_code == 400
    assert member.put(f"/v1/folders/{top_folder(bor).id}/archives/{link.code}").status_code == 400
    assert member.patch(f"/v1/archives/{link.code}", {"is_private": False}, JSON).status_code == 400
    owner.force_login(reader)
    (member := Client()).force_login(bor)
    for asked in ({"remove": "reader"}, {"promote": "Bor"}, {"demote": "reader"}, {"username": "reader"}):
        assert "Only an owner" in member.post(f"{address}/members", asked, follow=True).text
    assert "Only an owner" in member.post(address, {"name": "Moje"}).text
    for asked in ("remove", "demote"):
        assert "needs an owner" in owner.post(f"{address}/members", {asked: "reader"}, follow=True).text
    assert program_of(reader).delete(f"/v1/archives/{own.code}").status_code == 204
    owner.post(f"{address}/members", {"promote": "Bor"})
    owner.post(f"{address}/members", {"remove": "reader"})
    assert list(journal.members.all()) == list(journal.owners.all()) == [bor]


def test_the_earliest_member_of_an_older_organisation_becomes_its_owner(archive, reader, bor):
    add_member(organisation := make_organisation(bor, "Pravnik"), "reader")
    organisation.owners.clear()
    MIGRATION.make_founders_owners(apps, None)
    assert list(organisation.owners.all()) == [bor]


def test_an_organisation_whose_owners_account_is_closed_is_not_left_without_one(archive, reader, bor, journal):
    reader.is_active = False
    reader.save()
    assert owners_of(journal) == [bor]


def test_a_move_says_who_gains_and_loses_sight_before_it_is_made(snap, reader, journal):
    link, shared = snap(private=True), journal.folders.get()
    tab = Tab(browser(reader), f"/p/{link.code}/edit", "title").send(folder=shared.id, notes="Opomba")
    assert "its notes to: Bor." in tab.text and not shared.links.exists()
    tab.send()
    assert shared.links.get().notes == "Opomba"
    moved = program_of(reader).patch(f"/api/v1/links/{link.code}", {"folder": top_folder(reader).id}, JSON).json()
    assert (moved["gains_sight"], moved["loses_sight"]) == ([], ["Bor"])
    assert program_of(reader).put(f"/v1/folders/{shared.id}/archives/{link.code}").json()["gains_sight"] == ["Bor"]


def test_a_link_that_a_visitor_was_given_is_permanent(snap, reader):
    link, program = snap(), program_of(reader)
    address = f"/captures/{link.capture_id}/cite"
    assert Client().get(address).status_code == 200
    assert program.post(f"/api/v1/captures/{link.capture_id}/link").json()["handed_out"] is False
    assert Client().post(address).url == Client().get(address).url == f"/p/{link.code}#cite"
    Link.objects.update(handed_out=False, revision=1)
    ledger.read_again()
    assert program.delete(f"/v1/archives/{link.code}").status_code == 403
    assert "is permanent" in Tab(browser(reader), f"/p/{link.code}/edit", "title").send(private="on").text
    assert Client().get(f"/p/{link.code}").status_code == 200


def test_an_entry_without_the_newer_fields_is_read(snap):
    snap()
    entry = next(entry for entry in ledger_files.entries() if "link" in entry)
    del entry["link"]["handed_out"], entry["link"]["collections"]
    apply_entry(entry | {"code": "3222-222N"})
    assert not Link.objects.get(code="3222-222N").handed_out


def test_a_link_says_when_a_later_capture_that_the_viewer_may_read_differs(archive, reader, client):
    url = "https://example.si/"
    address = cite_capture(archive.add(url, ARTICLE, time="2020")).address
    archive.add(url, "<p>Prej", time="2019")
    archive.add(url, ARTICLE, time="2021")
    archive.add("http://example.si/", status=301, headers={"Location": url}, time="2021")
    archive.add(url, "<p>Zasebno", time="2022", owner=reader)
    assert "copy intact" in client.get(address).text and "later capture" not in client.get(address).text
    later = archive.add(url, "<p>Drugače", time="2023")
    assert f"/web/{later.timestamp}/" in client.get(address).text
    add_rule("capture", later.id, "hide")
    assert "later capture" not in client.get(address).text


def test_a_purged_pages_title_leaves_its_link(snap, reader):
    link, _kept = snap(), snap()
    order_purge(plan_purge([Capture.objects.get(id=link.capture_id)]), "Sklep")
    titles = Link.objects.order_by("created_at").values_list("page_title", flat=True)
    assert list(titles.all()) == ["", "Lutke v mestu"]
    Link.objects.update(page_title="Lutke v mestu")
    MIGRATION.clear_purged_titles(apps, None)
    assert list(titles.all()) == ["", "Lutke v mestu"]
