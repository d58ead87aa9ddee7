import csv
import html
import io
import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from ingest.access.rules import add_rule
from ingest.archive.models import Capture
from perma.links.folders import make_folder, top_folder, tree_of
from perma.links.snapshot_files import snapshot_path
from perma.models import Folder, Link, Organisation
from tests.links import ARTICLE, content_of


def client_of(user):
    client = Client()
    client.force_login(user)
    return client


@pytest.fixture
def author(reader):
    return client_of(reader)


@pytest.fixture
def colleague(django_user_model):
    return client_of(django_user_model.objects.create_user("Bor"))


def rows_of(response):
    return list(csv.DictReader(io.StringIO(content_of(response).decode("utf-8-sig"))))


def test_the_bookmarklet_leads_through_sign_in_to_a_filled_form_and_fetches_nothing(snap, site, client, author):
    assert client.get("/snapshot", {"url": site.url()}).url.startswith("/sign-in?next=/snapshot")
    assert f'value="{site.url()}"' in author.get("/snapshot", {"url": site.url()}).text
    assert not Link.objects.exists()


def test_a_bad_address_is_explained_beside_what_was_typed(snap, author):
    answer = author.post("/snapshot", {"url": "ftp://a.localhost/"})
    assert answer.status_code == 400 and "Only http and https" in answer.text and "ftp://a.localhost/" in answer.text


def test_a_private_link_is_for_its_author_until_it_is_made_public(snap, archive, author, colleague, librarian):
    link = snap(private=True)
    for other in (Client(), colleague, client_of(librarian)):
        addresses = (f"/p/{link.code}", f"/p/{link.code}/download.wacz", f"/api/v1/links/{link.code}")
        assert {other.get(address).status_code for address in addresses} == {403}
        assert other.get(f"/frozen/{link.code}/page").status_code == 404
    assert (
        colleague.post(f"/p/{link.code}/edit").status_code
        == colleague.post(f"/p/{link.code}/delete").status_code
        == 404
    )
    assert archive.search("lutke").urls == [] and author.get(f"/p/{link.code}").status_code == 200
    author.post(f"/p/{link.code}/edit", {"title": "Boljši naslov", "notes": "Samo zame"})
    page = Client().get(f"/p/{link.code}").text
    assert archive.search("lutke").urls == [link.url] and "<i>Boljši naslov</i>" in page and "Samo zame" not in page


def test_an_organisation_shares_its_folders_and_their_private_links(snap, site, author, colleague):
    address = author.post("/links/organisations", {"name": "Pravnik"}).url
    author.post(address, {"name": "Pravnik", "default_to_private": "on"})
    link = snap(folder=Organisation.objects.get().folders.get())
    own = snap(site.add("/moje", ARTICLE), private=True)
    assert colleague.get(f"/p/{link.code}").status_code == 403
    assert colleague.post(f"{address}/members", {"username": "Bor"}).status_code == 404
    author.post(f"{address}/members", {"username": "bor"})
    assert "lutkovnem" in colleague.get(f"/frozen/{link.code}/page", follow=True).text
    assert [row["code"] for row in rows_of(colleague.get("/links/export.csv"))] == [link.code]
    assert colleague.get(f"/p/{own.code}").status_code == 403
    taken = colleague.post(f"/p/{link.code}/edit", {"folder": Folder.objects.get(owner__username="Bor").id})
    assert "Only its author" in taken.text
    author.post(f"{address}/members", {"remove": "Bor"})
    assert colleague.get(f"/p/{link.code}").status_code == 403
    assert "last member" in author.post(f"{address}/members", {"remove": "reader"}, follow=True).text


def test_a_link_can_be_deleted_only_in_its_first_day(snap, archive, author):
    young, old = snap(), snap()
    Link.objects.filter(code=old.code).update(created_at=timezone.now() - timedelta(hours=24, seconds=1))
    assert author.post(f"/p/{old.code}/delete").status_code == 400
    author.post(f"/p/{young.code}/delete")
    assert (author.get(f"/p/{young.code}").status_code, author.get(f"/p/{old.code}").status_code) == (410, 200)
    assert not snapshot_path(young.code).exists() and not Capture.objects.filter(id=young.capture_id).exists()


def test_folders_are_made_renamed_and_deleted_only_when_empty(snap, author, colleague, reader):
    add = f"/links/folders/{top_folder(reader).id}/add"
    assert author.post(add, {"name": "Diploma\0"}).status_code == 400
    address = author.post(add, {"name": " Diploma "}).url
    link = snap(folder=Folder.objects.get(name="Diploma"))
    assert "Magisterij" in author.post(f"{address}/rename", {"name": "Magisterij"}, follow=True).text
    assert "Only an empty folder" in author.post(f"{address}/delete", follow=True).text
    assert colleague.get(address).status_code == colleague.post(f"{address}/delete").status_code == 404
    author.post(f"/p/{link.code}/edit", {"folder": top_folder(reader).id})
    author.post(f"{address}/delete")
    assert author.get(address).status_code == 404


def test_the_export_is_the_list_with_formulas_as_text_and_without_blocked_pages(snap, site, author):
    noted, other = snap(notes="=1+1 Čebele"), snap(site.add("/drugo", ARTICLE))
    assert [row["code"] for row in rows_of(author.get("/links/export.csv"))] == [other.code, noted.code]
    (row,) = rows_of(author.get("/links/export.csv", {"q": "čebele"}))
    assert (row["link"], row["notes"], row["title"]) == (noted.address, "'=1+1 Čebele", "Lutke v mestu")
    add_rule("url", other.url, "block", reason="Sklep")
    assert other.code not in author.get("/links").text


def test_the_last_member_can_leave_once_the_links_are_deleted(snap, author):
    address = author.post("/links/organisations", {"name": "Pravnik"}).url
    link = snap(folder=Organisation.objects.get().folders.get())
    author.post(f"/p/{link.code}/delete")
    author.post(f"{address}/members", {"remove": "reader"})
    assert not Organisation.objects.exists()
    assert author.get(f"/p/{link.code}").status_code == 410


def test_a_member_is_named_in_any_letter_case_as_at_sign_in(author, django_user_model):
    member = django_user_model.objects.create_user("črt")
    address = author.post("/links/organisations", {"name": "Pravnik"}).url
    author.post(f"{address}/members", {"username": "Črt"})
    assert member.organisations.exists()


def test_a_folder_with_a_caron_is_not_listed_after_z(reader):
    for name in ("Zapiski", "Članki", "Diploma", "Arhiv"):
        make_folder(top_folder(reader), name)
    assert [node.name for node in tree_of(reader)[1:]] == ["Arhiv", "Članki", "Diploma", "Zapiski"]


def test_a_link_is_found_by_its_own_address_and_by_its_page_as_listed(snap, site, author):
    link, _other = snap(site.add("/%C4%8Debele", ARTICLE)), snap()
    for words in (link.address, link.code.replace("-", "").lower(), "/čebele"):
        assert [row["code"] for row in rows_of(author.get("/links/export.csv", {"q": words}))] == [link.code], words


def test_a_failed_private_snapshot_is_tried_again_as_private_and_in_its_folder(snap, site, author, reader):
    folder = make_folder(top_folder(reader), "Diploma")
    link = snap(site.add("/krog", "", status=302, headers={"Location": "/krog"}), folder=folder, private=True)
    again = re.search(r'href="([^"]+)">Try again', author.get(f"/p/{link.code}").text)[1]
    form = author.get(html.unescape(again)).context["form"]
    assert (form["url"].value(), bool(form["private"].value()), form["folder"].value()) == (
        link.url,
        True,
        str(folder.id),
    )
