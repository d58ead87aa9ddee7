"""From a paper to its list: the upload, the review and the order."""

import csv
import io
import os
from datetime import date
from urllib.parse import urlsplit

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from ingest.text.office import read_office
from perma.models import Link, ListEntry, ListPaper, SourceList
from perma.papers.drafts import MAX_DRAFTS, expire_job, new_draft, waiting_drafts
from perma.papers.paper import Paper
from tests.browsers import Tab, browser
from tests.links import ARTICLE, content_of
from tests.papers import MadeUpPaper, docx, print_papers, run

PRINTED = [
    (printer, columns, linked) for printer in ("chromium", "office") for columns in (1, 2) for linked in (True, False)
]


@pytest.fixture
def author(snap, reader):
    return browser(reader)


def reviewing(author, body=None, name="Diploma.pdf", **typed):
    files = {"paper": SimpleUploadedFile(name, body)} if body is not None else {}
    tab = Tab(author, "/snapshot/batches", "addresses").send(**files, **typed)
    tab.field = "added" if tab.address.startswith("/snapshot/papers/") else "addresses"
    return tab


def rows_in(tab):
    return [area.text for area in tab.page.cssselect(".addresses textarea")]


def table_of(author, tab):
    return list(csv.DictReader(io.StringIO(content_of(author.get(f"{tab.address}/export.csv")).decode("utf-8-sig"))))


def test_a_printed_paper_of_thirty_references_gives_thirty_right_rows_and_a_list_for_anybody(
    author, site, archive, tmp_path
):
    papers = [MadeUpPaper(500 + at, *printed, site=site.url("")) for at, printed in enumerate(PRINTED)]
    for paper, pdf in print_papers(papers, tmp_path).items():
        tab = reviewing(author, pdf)
        assert rows_in(tab) == paper.urls, paper.name
    for url in paper.urls:
        site.add(urlsplit(url).path, ARTICLE)
    tab.send()
    archive.catch_up()
    rows = table_of(author, tab)
    assert [(row["url"], row["status"]) for row in rows] == [(url, "done") for url in paper.urls]
    ordered = SourceList.objects.get()
    Tab(author, f"/lists/{ordered.id}/publish").send()
    reader = Tab(browser(), f"/l/{ordered.publication.code}")
    opened = {href.partition("/p/")[2][:9] for href in reader.page.xpath("//a[contains(@href, '/p/')]/@href")}
    assert opened >= set(Link.objects.values_list("code", flat=True)) and "Diploma" in reader.text
    assert browser().get(urlsplit(rows[-1]["link"]).path).status_code == 200


def test_an_author_corrects_drops_and_adds_and_gets_the_paper_back(author, site, archive):
    good, mended, added = (site.add(path, ARTICLE) for path in ("/dober", "/pravi", "/dodan"))
    typo, unwanted = site.url("/prvai"), site.url("/oglas")
    tab = reviewing(author, docx([run(f"Kot &lt;b&gt; piše {good}, {typo} in {unwanted}.")]), "Moja diploma.DOCX")
    assert rows_in(tab) == [good, typo, unwanted] and f"Kot <b> piše {good}," in tab.text and not Link.objects.exists()
    tab.send(**{"url-2": f" {mended[:-2]}\r\n{mended[-2:]} "}, drop="3", added=f"{added}\n\n{good}")
    archive.catch_up()
    rows, ordered = table_of(author, tab), SourceList.objects.get()
    assert [row["url"] for row in rows] == [good, mended, added]
    assert (ordered.name, ordered.paper_date) == ("Moja diploma", date(2021, 3, 4))
    copy = read_office(content_of(author.get(f"/lists/{ordered.id}/paper")))
    assert copy.main.strip() == f"Kot <b> piše {good} [{rows[0]['link']}], {typo} [{rows[1]['link']}] in {unwanted}."


def test_a_refused_review_comes_back_as_it_was_typed(author, site):
    tab = reviewing(author, addresses=f"{site.url('/a')}\n{site.url('/b')}\nftp://a.localhost/")
    assert tab.values["drop"] == ["3"] and "Only http and https" in tab.text
    tab.send(**{"url-1": "http://[", "url-2": site.url("/c")}, name="Viri")
    assert tab.response.status_code == 400 and "is not a web address" in tab.text
    assert (rows_in(tab)[:2], tab.values["name"], tab.values["drop"]) == (["http://[", site.url("/c")], ["Viri"], ["3"])
    assert "nothing to order" in tab.send(drop=["1", "2", "3"]).text
    assert "Only http and https" in tab.send(drop=["1"], **{"url-3": ""}, added="file:///a").text
    assert not Link.objects.exists()
    tab.send(added="")
    assert [entry.url for entry in ListEntry.objects.all()] == [site.url("/c")]


def test_a_double_click_back_and_a_second_tab_make_one_list_unless_a_second_is_meant(author, site, home):
    tab = reviewing(author, docx([run(site.url("/a"))]), "a.docx")
    other = Tab(author, tab.address, "added")
    answers = [tab.post(), tab.post(), other.post()]
    assert (
        len({answer.request["PATH_INFO"] for answer in answers})
        == SourceList.objects.count()
        == Link.objects.count()
        == 1
    )
    assert "already ordered" in Tab(author, tab.address).text
    tab.send(**{"url-1": site.url("/b")})
    assert "were not ordered" in tab.text and rows_in(tab) == [site.url("/b")] and SourceList.objects.count() == 1
    tab.send()
    assert SourceList.objects.count() == ListPaper.objects.count() == 2
    assert not list(home.glob("cache/papers/*/*.paper"))


def test_five_hundred_rows_can_be_reviewed_and_more_are_refused(author, site):
    urls = [site.url(f"/{number}") for number in range(501)]
    assert "at most 500" in reviewing(author, addresses="\n".join(urls)).text
    tab = reviewing(author, addresses="\n".join(urls[:500]))
    assert rows_in(tab) == urls[:500]
    tab.send(drop=[str(number) for number in range(2, 500)])
    assert [entry.url for entry in ListEntry.objects.order_by("position")] == [urls[0], urls[499]]


def test_an_unusable_upload_gets_its_cause(author):
    assert "No web address" in reviewing(author, addresses="samo besedilo").text
    assert "damaged" in reviewing(author, b"%PDF-1.4 cut").text


def test_a_draft_waits_for_its_author_alone_until_it_is_discarded(author, site, librarian, home):
    tab = reviewing(author, docx([run(site.url())]), "Osnutek.docx")
    assert tab.address in author.get("/snapshot/batches").text
    assert browser(librarian).get(tab.address).status_code == 404 and browser().get(tab.address).status_code == 302
    author.post(f"{tab.address}/discard", {"csrfmiddlewaretoken": tab.values["csrfmiddlewaretoken"]})
    assert "upload it again" in tab.post().text and not list(home.glob("cache/papers/*/*"))


def test_a_draft_does_not_pass_to_an_account_that_gets_its_authors_id(author, site, reader):
    tab = reviewing(author, docx([run(site.url())]), "Osnutek.docx")
    reader.username = "naslednik"
    reader.save()
    assert "Osnutek" not in author.get("/snapshot/batches").text and author.get(tab.address).status_code == 404


def test_drafts_are_limited_in_number_and_expire(home):
    drafts = [new_draft("ana", "a.odt", Paper(None, [], "odt"), b"x") for _ in range(MAX_DRAFTS + 1)]
    assert len(waiting_drafts("ana")) == MAX_DRAFTS
    for path in home.glob("cache/papers/*/*"):
        if path.stem != drafts[-1].key:
            os.utime(path, (0, 0))
    expire_job(None)
    assert waiting_drafts("ana") == drafts[-1:] and len(list(home.glob("cache/papers/*/*"))) == 2
