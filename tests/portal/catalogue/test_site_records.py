import pytest

from ingest.access import Policy
from ingest.describe.records import review
from ingest.describe.records.record_values import set_classes
from ingest.describe.records.sites import site_at
from ingest.metadata.statements import Element, Source, Statement
from perma.citations.exports import ris
from perma.citations.styles import citations
from perma.citations.works import work_of
from perma.models import Link

ARTICLE = "https://list.example/novice/lutke"


def decide(site, action, revision, **values):
    elements = {Element(name): [Statement(Element(name), text, Source.LIBRARIAN)] for name, text in values.items()}
    return review.decide(site.pk, action, review.RecordEdit(revision, elements), by="ana", policy=Policy.load())


@pytest.mark.parametrize("first_page", ["https://list.example/", "https://list.example/index.html"])
def test_a_sites_approved_record_shows_everywhere_and_follows_each_step(archive, client, first_page):
    archive.add(first_page, "<title>Domov</title><p>Dobrodošli.")
    archive.add(ARTICLE, "<title>Lutke</title><p>Predstava.")
    site = site_at("list.example")

    def cited():
        return work_of(Link(code="7K3M-Q9XA", url=ARTICLE), [])

    def shown(title):
        archive.catch_up()
        hits = [(hit.url, title in hit.title) for hit in archive.search(f'title:"{title}"').hits]
        return [hits == [(first_page, True)], cited().site == title, title in client.get("/sites/list.example").text]

    values = {"title": "Savinjski glasnik", "creator": "Zupan, Mojca", "subject": "hmeljarstvo", "publisher": "Mohor"}
    approval = decide(site, review.Action.APPROVE, 0, **values)
    set_classes(site.resource, [Statement(Element.SUBJECT, "633", Source.LIBRARIAN)])
    assert shown("Savinjski glasnik") == [True] * 3
    for query in ("creator:zupan", "subject:hmeljarstvo", "udc-approved:63"):
        assert archive.search(query).urls == [first_page]
    assert "Savinjski glasnik, Mohor, " in citations(cited(), "en")[2].text
    assert "PB  - Mohor" in ris(cited())
    tree = client.get("/udc/63")
    assert (tree.context["here"].approved, [found.title for found in tree.context["sites"]]) == (1, [values["title"]])

    edit = decide(site, review.Action.EDIT, 1, title="Celjski vestnik")
    assert (shown("Celjski vestnik"), shown("Savinjski glasnik")) == ([True] * 3, [False] * 3)
    review.undo(edit, by="ana", policy=Policy.load())
    assert shown("Savinjski glasnik") == [True] * 3
    review.undo(approval, by="ana", policy=Policy.load())
    assert shown("Savinjski glasnik") == [False] * 3
