import re
from urllib.parse import urljoin

import pytest
from django.core.management import call_command

from ingest.archive.models import Capture, Document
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
