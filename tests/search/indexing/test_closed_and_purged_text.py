import pytest
from django.apps import apps

from classify.learning.texts import ClassifierText
from classify.models import Example
from classify.udc.examples import renew_examples
from ingest.access import PUBLIC, Policy, Role, Viewer
from ingest.access.rules import add_rule
from ingest.describe.records import review
from ingest.describe.records.frequencies import current_frequencies
from ingest.describe.records.record_values import record_of, set_classes
from ingest.describe.records.sites import site_at
from ingest.metadata.statements import UDC, Element, Source, Statement
from ingest.preservation.purge import finish_purges
from ingest.preservation.purge_orders import order_purge
from ingest.preservation.purge_plans import captures_named, plan_purge
from search.models import PurgedWords, WordForm
from tests.drafts import suggest_class

URL = "https://list.example/clanek"
HEAD = '<title>Mestna kronika</title><meta name="keywords" content="lokalna zgodovina">'
TEXT = "<p>" + "Župan je prejel podkupnino v gledališču. Podkupnina je bila velika. " * 8
PAGE = f'{HEAD}{TEXT}<a href="https://vir.example/dokaz">vir</a>'
OTHER = "<title>Spored</title><p>" + "V gledališču igrajo lutke, otroci pa ploskajo in pojejo pesmi. " * 8


def approve(resource_id):
    review.decide(resource_id, review.Action.APPROVE, review.RecordEdit(0), by="ana", policy=Policy.load())


def purge(archive, target):
    order_purge(plan_purge(captures_named([target])), "Odredba")
    finish_purges()
    archive.catch_up()


@pytest.fixture
def document(archive):
    archive.add("https://list.example/spored", OTHER)
    document = archive.add(URL, PAGE).document
    archive.catch_up()
    suggest_class(document, "343")
    archive.catch_up()
    return document


def test_a_closed_text_is_not_found_by_what_was_derived_from_it(engine, archive, document):
    derived = ["subject:podkupnina", "subject:podkup*", "podkupnina", "udc:343", "udc-suggested:343"]
    declared = ["subject:zgodovina", 'subject:"lokalna zgodovina"', "subject:zgodov*", "zgodovina", "kronika"]

    def found(viewer):
        return [query for query in derived + declared if archive.search(query, viewer).urls == [URL]]

    def classes(viewer):
        return [value.value for value in archive.search("kronika", viewer).facets["udc"]]

    add_rule("url", URL, "on_site", role="librarian")
    librarian = Viewer(role=Role.LIBRARIAN)
    assert (found(PUBLIC), classes(PUBLIC)) == (declared, [])
    assert (found(librarian), classes(librarian)) == (derived + declared, ["3"])
    assert "podkupnin" not in repr(archive.search("podkupnena").results)


def test_a_closed_text_shows_in_no_record(archive, document, client):
    site = site_at("list.example")
    paths = [
        f"/documents/{document.id}",
        f"/api/v1/documents/{document.id}",
        f"/api/v1/records/{document.resource_id}",
        f"/records/{document.resource_id}",
        f"/records/{site.pk}",
        "/records/export?format=csv",
        "/oai?verb=ListRecords&metadataPrefix=oai_dc",
    ]

    def showing(word):
        return [path for path in paths if word in client.get(path).getvalue().decode().lower()]

    assert showing("podkupnin") == paths
    add_rule("url", URL, "record_only")
    assert showing("podkupnin") == showing("vir.example") == []
    assert showing("lokalna zgodovina") == paths
    assert not [statement for statement in record_of(document) if statement.scheme == UDC]


def test_what_a_librarian_approved_shows_although_the_text_is_closed(archive, document):
    approve(document.resource_id)
    set_classes(document.resource, [Statement(Element.SUBJECT, "94", Source.LIBRARIAN)])
    add_rule("url", URL, "record_only")
    archive.catch_up()
    assert archive.search("subject:podkupnina udc:94").urls == [URL]
    assert "podkupnina" in [statement.value.lower() for statement in record_of(document)]


def test_a_purged_pages_words_are_in_no_table(engine, archive, document):
    archive.add(URL, PAGE + "<p>Dopolnjeno.", time=document.captures.get().time.replace(year=2001))
    site = site_at("list.example")
    archive.catch_up()
    for resource in (document.resource, site.resource):
        approve(resource.id)
        set_classes(resource, [Statement(Element.SUBJECT, "94", Source.LIBRARIAN)])
    renew_examples(None, [document.resource_id, site.pk])
    archive.catch_up()
    assert "podkupnina" in current_frequencies().counts
    assert Example.objects.count() == 2

    purge(archive, URL)

    holding = [model for model in apps.get_models() if "podkupnin" in str(list(model.objects.values())).lower()]
    assert holding == []
    assert "podkupnina" not in current_frequencies().counts
    assert not PurgedWords.objects.exists()
    example = Example.objects.get()
    assert example.key == site.pk
    assert "podkupnin" not in repr(ClassifierText.unpack(bytes(example.text)))
    assert archive.search("gledaliscu").urls == ["https://list.example/spored"]


def test_a_purged_word_is_stored_again_for_a_new_page(archive, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        archive.add(URL, PAGE)
    purge(archive, URL)
    assert not WordForm.objects.filter(folded="zupan").exists()
    archive.add("https://drugi.example/", TEXT)
    assert WordForm.objects.filter(folded="zupan").exists()
