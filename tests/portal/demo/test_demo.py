import re
from urllib.parse import urljoin

import pytest
from django.core.management import call_command
from django.utils import timezone

from ingest.archive.models import Capture, Document
from ingest.describe.records.models import OaiHeader
from ingest.describe.records.sites import site_at
from portal.demo.crawl import CRAWL_TIMES
from portal.demo.site_files import files_on


def test_the_demo_can_be_searched_and_loading_it_twice_adds_nothing(archive):
    call_command("demo", "--if-empty")
    captures = Capture.objects.count()
    call_command("demo")
    assert Capture.objects.count() == captures
    assert not Capture.objects.filter(sha256="").exists()
    assert {"https://lutke.example/zgodovina", "https://lutke.example/vodnik.pdf"} <= set(
        archive.search("gledaliscu").urls
    )
    assert set(Document.objects.values_list("language", flat=True)) == {"sl", "en"}
    assert Document.objects.filter(url="https://kolesa.example/izdelki/gorsko-kolo-gams").count() == len(CRAWL_TIMES)


def test_if_empty_leaves_a_real_archive_alone(archive):
    archive.add("https://example.si/", "<p>Prava stran.</p>")
    call_command("demo", "--if-empty")
    assert Capture.objects.count() == 1


@pytest.mark.parametrize("crawl_time", CRAWL_TIMES)
def test_every_link_picture_and_style_was_captured(crawl_time):
    files = {url: body for url, _content_type, body in files_on(crawl_time.date())}
    links = {
        urljoin(url, link.decode())
        for url, body in files.items()
        for link in re.findall(rb'(?:href|src)="(.*?)"', body)
    }
    assert links == set(files)


def test_the_demo_never_goes_out_by_oai_pmh_but_a_collection_of_that_name_does(archive, client):
    def harvested():
        reply = client.get("/oai", {"verb": "ListRecords", "metadataPrefix": "oai_dc"}).text
        return reply.count("<metadata>"), "<setSpec>demo<" in client.get("/oai", {"verb": "ListSets"}).text

    call_command("demo")
    site_at("lutke.example")
    assert harvested() == (0, False)
    # Release 1 stored a header for each of the demo's pages.
    page, now = Document.objects.first(), timezone.now()
    OaiHeader.objects.create(id=page.resource_id, document_id=page.id, sets=" demo ", changed_at=now, datestamp=now)
    assert harvested() == (0, False)
    archive.add("https://example.si/", "<p>Prava stran.</p>", collection="Demo")
    archive.catch_up()
    assert harvested() == (1, True)
