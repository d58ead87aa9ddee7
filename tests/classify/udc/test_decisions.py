import pytest

from classify.models import Decision
from classify.udc import decisions, proposals, quality
from ingest.access import Policy, viewer_for
from ingest.archive.models import Document
from ingest.describe.records.models import DraftSupplement, Review
from ingest.describe.records.record_values import record_of
from ingest.describe.records.sites import site_at
from ingest.exceptions import Refusal
from ingest.jobs.outbox import drain
from ingest.metadata.statements import UDC, Source
from ingest.pipeline.enrichment.sweeps import redo
from tests.subjects import BEES, NONSENSE, THEATRE, html, invented_records, json_lines

URL = "https://cebele.example/"


@pytest.fixture
def case(librarian):
    return lambda resource: decisions.case_of(resource, Policy.load(viewer_for(librarian)))


@pytest.fixture
def bees(archive):
    resource = archive.add(URL, html("Čebelarstvo v Sloveniji", BEES)).document.resource
    archive.catch_up()
    return resource


def classes(resource):
    return [(statement.value, statement.source) for statement in record_of(resource) if statement.scheme == UDC]


def test_a_new_page_is_found_under_its_suggested_class(archive, bees):
    assert classes(bees) == [("638.1", Source.CLASSIFIER)]
    assert archive.search("udc:63").urls == archive.search("udc-suggested:638.1").urls == [URL]
    assert archive.search("udc-approved:63").urls == []


def test_an_accepted_class_is_recorded_and_published(archive, bees, case, librarian):
    decision = decisions.accept(case(bees), "638.1", ["(497.4)", "(999)"], by=librarian)
    archive.catch_up()
    assert (decision.by, decision.suggested, decision.model) == ("librarian", "638.1", None)
    assert classes(bees) == [("638.1(497.4)", Source.LIBRARIAN)]
    assert archive.search("udc-approved:63").urls == [URL]
    assert "638.1" not in [suggestion.notation for suggestion in case(bees).suggestions]


def test_a_rejected_class_is_not_suggested_again(archive, bees, case, librarian):
    decisions.reject(case(bees), "638.1", by=librarian)
    archive.catch_up()
    assert archive.search("udc:63").urls == []
    with pytest.raises(Refusal, match="no longer"):
        decisions.accept(case(bees), "638.1", by=librarian)


def test_a_decision_counts_at_once_for_a_similar_page_until_it_is_withdrawn(archive, case, librarian):
    first = archive.add("https://a.example/", html("Zorbax", NONSENSE)).document.resource
    second = archive.add("https://b.example/", html("Frunda", NONSENSE)).document.resource
    assert case(second).suggestions == []
    decisions.assign(case(first), "UDK 398.2 (497.4)", by=librarian)
    [suggestion] = case(second).suggestions
    assert (suggestion.notation, [record.resource_id for record in suggestion.similar]) == ("398.2", [first.id])
    assert "zorbax" in suggestion.words
    decisions.withdraw(case(first), "398.2(497.4)", by=librarian)
    assert case(second).suggestions == []


def test_a_decision_outlives_a_new_capture_a_training_and_an_edition(archive, bees, case, librarian, udc):
    decisions.assign(case(bees), "595.7", by=librarian)
    archive.add(URL, html("Gledališče", THEATRE), time="20300101000000")
    udc("import", json_lines(invented_records(12)).encode())
    udc("train")
    udc("load", b"notation,caption\n595.7,Nekaj drugega\n", "--edition", "2030")
    archive.catch_up()
    [statement] = [statement for statement in record_of(bees) if statement.scheme == UDC]
    assert (statement.value, statement.edition) == ("595.7", "Hramba outline 1")


def test_a_new_edition_redrafts_the_pages(archive, udc):
    archive.add(URL, html("Zorbax", NONSENSE))
    archive.catch_up()
    udc("load", b"notation,caption_sl\n398.2,Zorbax. Kvantil. Mirgolec. Frunda. Plimbo\n")
    archive.catch_up()
    assert archive.search("udc:39").urls == [URL]


@pytest.mark.parametrize("typed", ["", "63(", "(497.4)", "638.1"])
def test_a_wrong_or_repeated_notation_changes_nothing(bees, case, librarian, typed):
    decisions.assign(case(bees), "638.1", by=librarian)
    with pytest.raises(Refusal):
        decisions.assign(case(bees), typed, by=librarian)
    assert Decision.objects.count() == 1


def test_two_librarians_on_one_record_lose_nothing(bees, case, librarian, administrator):
    first, second = case(bees), case(bees)
    decisions.accept(first, "638.1", by=librarian)
    decisions.assign(second, "595.7", by=administrator)
    assert [value for value, _source in classes(bees)] == ["638.1", "595.7"]


def test_a_site_is_classed_from_its_pages_together(archive, case, reader):
    archive.add(URL, html("Dobrodošli", "Lepo pozdravljeni pri nas."))
    for number in range(2):
        archive.add(f"{URL}{number}", html(f"Zapis {number}", BEES))
    for number in range(3):
        archive.add(f"{URL}zasebno/{number}", html("Gledališče", THEATRE), owner=reader)
    assert [suggestion.notation for suggestion in case(site_at(URL).resource).suggestions] == ["638.1"]


def test_bulk_acceptance_passes_over_what_was_decided_meanwhile(archive, bees, case, librarian):
    theatre = archive.add("https://oder.example/", html("Gledališče", THEATRE)).document.resource
    for resource in (bees, theatre):
        Review.objects.create(resource=resource, state=Review.State.QUEUED)
    policy = Policy.load(viewer_for(librarian))
    proposals.refresh()
    waiting = list(proposals.waiting(policy))
    decisions.assign(case(bees), "595.7", by=librarian)
    assert decisions.accept_proposals(waiting, policy, by=librarian) == 1
    assert (classes(bees), classes(theatre)) == ([("595.7", Source.LIBRARIAN)], [("792", Source.LIBRARIAN)])
    # The correction is a miss for the class that was suggested, and bulk acceptance judges nothing.
    assert quality.by_class() == {"63": quality.AcceptanceCount(judged=1, accepted=0)}


def test_one_damaged_text_leaves_the_other_pages_their_classes(archive, bees, case):
    damaged = archive.add("https://oder.example/", html("Gledališče", THEATRE)).document
    Document.objects.filter(id=damaged.id).update(content=b"damaged")
    DraftSupplement.objects.all().delete()
    redo("classes", Document.objects.values_list("id", flat=True))
    drain("enrichment")
    assert classes(bees) == [("638.1", Source.CLASSIFIER)]
    assert case(damaged.resource).suggestions == []


def test_bulk_acceptance_does_not_approve_what_was_rejected_meanwhile(bees, case, librarian):
    Review.objects.create(resource=bees, state=Review.State.QUEUED)
    policy = Policy.load(viewer_for(librarian))
    proposals.refresh()
    waiting = list(proposals.waiting(policy))
    decisions.reject(case(bees), "638.1", by=librarian)
    assert decisions.accept_proposals(waiting, policy, by=librarian) == 0
    assert Review.objects.get().classes is None
