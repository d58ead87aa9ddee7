"""The places that an author cites: in citations, in a bibliography, and in a reader's browser."""

import json

from django.test import Client

from tests.browsers import Tab, browser
from tests.links import content_of
from tests.source_lists import law, rows


def test_pinpoints_follow_a_route_and_share_its_snapshot(listed, site, client):
    page = site.add("/app", law()) + "#/zakon/7"
    first, second = rows(listed(f"{page}#clen-5", f"{page}#clen-20"))
    assert (first.link, first.page, first.pinpoint, second.pinpoint) == (second.link, page, "clen-5", "clen-20")
    for asked, cited in {"clen-20": f"{page}#clen-20", "": page, "/zakon/8": page}.items():
        [item] = json.loads(content_of(client.get(f"/p/{first.link.code}/citation.json", {"at": asked})))
        assert item["archive_location"] == cited


def test_a_law_that_is_cited_at_several_places_is_one_source(listed, site, reader):
    url, other = site.add("/zakon", law()), site.add("/uredba", law(title="Uredba"))
    source_list = listed(f"{url}#clen-5", f"{other}#clen-5", f"{url}#clen-20")
    shown = Tab(browser(reader), f"/lists/{source_list.id}/bibliography").page
    decree, act = (entry.text_content() for entry in shown.xpath("//*[@class='to-copy']//*[@class='reference']"))
    assert "(n.d.-a)" in decree and f"{other}#clen-5 " in decree and "(n.d.-b)" in act and "clen" not in act
    places = [entry.xpath("p[@class='small']/a/@href") for entry in shown.xpath("//ul[contains(@class, 'refer')]/li")]
    assert [[link.partition("=")[2] for link in links] for links in places] == [["clen-5"], ["clen-5", "clen-20"]]


def test_a_pinpoint_that_the_copy_lacks_is_saved_with_a_warning(listed, site, reader):
    source_list, author = listed(site.add("/zakon", law())), browser(reader)
    entry = f"/lists/{source_list.id}/entries/{rows(source_list)[0].entry.id}"
    assert "no place of that name" in Tab(author, entry, "quote").send(pinpoint="20. člen").text
    saved = Tab(author, entry, "quote").send(pinpoint="clen-20")
    assert "no place of that name" not in saved.text and "My links" in saved.page.xpath("//a[@aria-current]/text()")


def test_the_frame_of_a_passage_waits_for_its_size_and_shows_the_place(listed, site):
    link = rows(listed(site.add("/zakon", law())))[0].link
    opened = Tab(Client(), f"/p/{link.code}?at=clen-20&quote=»v 20 delovnih dneh«").page
    [frame] = opened.xpath("//iframe[@loading='lazy']")
    assert opened.xpath("//q/text()") == ["v 20 delovnih dneh"]
    still = Tab(Client(), frame.get("src").partition("#")[0]).page
    assert still.xpath("//*[contains(@style, 'outline')]/@id") == ["clen-20"]
