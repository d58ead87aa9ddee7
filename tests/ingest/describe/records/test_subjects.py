import pytest

from ingest.archive.models import Document
from ingest.describe.records import enrichment
from ingest.describe.records.frequencies import DocumentFrequencies, current_frequencies
from ingest.describe.records.models import DraftSupplement, FrequencySnapshot
from ingest.describe.records.record_values import record_of
from ingest.describe.records.subjects import ranked_terms
from ingest.jobs.outbox import pending
from ingest.jobs.runner import run_now
from ingest.metadata.statements import Element, values_of
from ingest.text.pages import read_page
from tests import warcs


def terms(html):
    content = read_page(html.encode(), url="", content_type="text/html", language="sl").content
    return [term.label for term in ranked_terms(content, DocumentFrequencies())]


def test_headings_bold_text_and_repeats_weigh_more():
    ranked = terms(f"<h2>Vinograd</h2><p>Tu so ajda, <b>slive</b> in {'hruške ter ' * 6} še kaj.</p>")
    assert ranked == ["hruška", "vinograd", "sliva", "ajda"]


def test_phrases_stand_in_their_dictionary_form_and_names_keep_their_capitals():
    ranked = terms(
        "<p>O zemeljskem plinu je pisala Mojca Novak. Brez zemeljskega plina ne gre, pravi Mojca Novak v Ljubljani."
    )
    assert {"zemeljski plin", "Mojca Novak", "Ljubljana"} <= set(ranked)
    assert not {"Mojca", "pisati"} & set(ranked)


def test_two_nouns_that_end_alike_are_not_made_to_agree():
    assert "meja parcela" not in terms("<p>Zanima nas potek meje parcele in ureditev meje parcele.")


def pages(*topics):
    text = "<meta name=keywords content=kmetijstvo><p>Občina in občine. Na polju je {}."
    return [warcs.response(f"https://a.example/{topic}", text.format(topic)) for topic in topics]


def test_declared_keywords_come_first_and_then_what_is_rare_in_the_archive(archive):
    archive.add_records(*pages("ajda", "koruza", "pšenica", "repa"))
    archive.catch_up()
    assert values_of(record_of(Document.objects.get(url__endswith="ajda")), Element.SUBJECT)[:2] == [
        "kmetijstvo",
        "ajda",
    ]


def test_subjects_do_not_depend_on_the_order_of_ingest(archive):
    for record in pages("ajda", "koruza", "pšenica", "repa"):
        archive.add_records(record)
        archive.catch_up()
    one_by_one, version = (
        dict(DraftSupplement.objects.values_list("document", "statements")),
        current_frequencies().version,
    )
    DraftSupplement.objects.all().delete()
    FrequencySnapshot.objects.all().delete()
    run_now("frequencies")
    archive.catch_up()
    assert dict(DraftSupplement.objects.values_list("document", "statements")) == one_by_one
    assert current_frequencies().version > version


def test_one_damaged_text_leaves_the_other_pages_their_subjects(archive):
    archive.add_records(*pages("ajda", "koruza", "repa"))
    Document.objects.filter(url__endswith="repa").update(content=b"damaged")
    sound = Document.objects.get(url__endswith="ajda")
    archive.catch_up()
    assert not pending("enrichment").exists()
    assert "ajda" in values_of(record_of(sound), Element.SUBJECT)


@pytest.fixture
def grown(archive, monkeypatch):
    """Adds pages to an archive of eight that is not small, and gives the number of pages queued for redrafting."""
    monkeypatch.setattr(enrichment, "SMALL_ARCHIVE", 2)
    crops = [
        "ajda",
        "koruza",
        "pšenica",
        "repa",
        "ječmen",
        "oves",
        "proso",
        "fižol",
        "grah",
        "leča",
        "zelje",
        "solata",
        "buča",
        "korenje",
    ]
    text = "<p>" + " in ".join(crops[:2] * 2 + crops[2:])
    archive.add_records(*(warcs.response(f"https://a.example/{number}", text) for number in range(8)))
    archive.catch_up()

    def grow(count, body=text):
        archive.add_records(*(warcs.response(f"https://b.example/{number}", body) for number in range(count)))
        version = current_frequencies().version
        run_now("frequencies")
        assert current_frequencies().version > version
        return pending("enrichment").count() - count

    return grow


def test_growth_that_leaves_the_subjects_as_they_are_redrafts_none(grown):
    assert grown(4) == 0


def test_growth_that_changes_the_subjects_redrafts_them(grown):
    assert grown(20, "<p>ajda in koruza in buča in fižol") == 8


def test_subjects_that_rest_on_a_full_sample_are_not_redrafted(grown, monkeypatch):
    monkeypatch.setattr(enrichment, "SAMPLE", 8)
    assert grown(20, "<p>ajda in koruza in buča in fižol") == 0
