"""Pages and studies say what is so: a cut text, a refused field, a site that is not held."""

import base64
from unittest.mock import Mock

import pytest
from django.core.management import CommandError, call_command

from ingest.access import Policy
from ingest.archive.models import Collection, Document
from ingest.collect.survey.link_graph import graph_of
from ingest.collect.survey.report import survey_of
from ingest.exceptions import Unavailable
from ingest.text.extracted_text import MAX_HTML, MAX_TEXT
from search.studies.comparison import compare
from search.studies.corpus import Corpus
from search.studies.vocabulary import vocabulary_of
from tests import warcs


@pytest.mark.parametrize(
    ("body", "media_type"),
    [
        (f"<p>lipa</p><!--{'x' * MAX_HTML}--><p>breza</p>", "text/html"),
        (f"lipa {' ' * 3 * MAX_TEXT}. {'.' * MAX_TEXT} breza", "text/plain"),
    ],
    ids=["html", "text"],
)
def test_text_that_is_cut_says_so_in_the_report_and_on_its_page(archive, client, body, media_type):
    [error] = archive.add_records(warcs.response("https://x.si/dolga", body, type=media_type)).errors
    assert "https://x.si/dolga is kept whole" in error["message"]
    assert (archive.search("lipa").total, archive.search("breza").total) == (1, 0)
    assert "only its first part" in client.get(f"/documents/{Document.objects.get().id}").text


def test_an_inline_picture_does_not_use_up_the_limit(archive, client):
    picture = base64.b64encode(bytes(MAX_HTML)).decode()
    capture = archive.add("https://x.si/", f'<p>lipa</p><img src="data:image/png;base64,{picture}"><p>breza</p>')
    assert archive.search("breza").urls == ["https://x.si/"]
    assert "only its first part" not in client.get(f"/documents/{capture.document_id}").text


def test_the_advanced_form_comes_back_filled_in_with_the_error_beside_its_field(archive, client):
    archive.add("https://x.si/", "<p>lipa</p>")
    answer = client.get("/search/advanced", {"all_words": "lipa", "without": "breza", "start": "31. 2. 2019"})
    assert answer.status_code == 400 and list(answer.context["form"].errors) == ["start"]
    assert all(f'value="{typed}"' in answer.text for typed in ("lipa", "breza", "31. 2. 2019"))


def test_no_weight_is_negative_and_the_most_used_word_leads(archive):
    archive.add("https://x.si/", "<p>Lipa, lipa in lipa ob brezi.</p>")
    terms = vocabulary_of(Corpus(Policy.load()), "site:x.si", idf="scope").terms
    assert [(term.term, term.weight) for term in terms] == [("lipa", 0), ("breza", 0)]


def test_only_a_has_no_word_that_b_uses(archive):
    archive.add("https://a.si/", "<p>Lipa, lipa in lipa ob brezi.</p>")
    archive.add("https://b.si/", "<p>Hrast, hrast in hrast ob lipi.</p>")
    regions = compare(Corpus(Policy.load()), ["site:a.si", "site:b.si"], limit=1).regions
    assert {tuple(region.scopes): region.terms for region in regions} == {(0, 1): ["lipa"], (0,): [], (1,): ["hrast"]}


def test_a_site_that_is_not_held_has_no_related_sites(archive, client):
    archive.add("https://a.si/", "<p>Lipa</p>")
    archive.add("https://zaprto.si/", "<p>Lipa</p>", unpublished=True)
    for path in ("/sites/{}/related", "/sites/{}/related.csv", "/api/v1/sites/{}/related"):
        assert [client.get(path.format(host)).status_code for host in ("a.si", "ni.si", "zaprto.si")] == [200, 404, 404]
    with pytest.raises(CommandError, match="holds no page of ni"):
        call_command("related", "ni.si")


def test_the_survey_keeps_sites_apart_that_differ_by_port(archive):
    pages = {
        "http://x.si/": 200,
        "https://www.x.si:443/o-nas": 200,
        "http://x.si:8080/": 500,
        "http://a.x.si:8080/": 200,
    }
    archive.add_records(
        *(warcs.response(url, '<a href="//x.si:8080/">Lipa</a>', status=status) for url, status in pages.items())
    )
    domains = survey_of(Collection.objects.get(), Policy.load()).domains
    assert [(domain.name, domain.verdict.state, domain.captures, domain.subdomains) for domain in domains] == [
        ("x.si", "live", 2, []),
        ("x.si:8080", "error", 2, ["a.x.si:8080"]),
    ]
    assert graph_of(Collection.objects.get(), Policy.load()).rows() == [
        ("x.si", "x.si:8080", 2),
        ("a.x.si:8080", "x.si:8080", 1),
    ]


@pytest.mark.parametrize(
    ("path", "failing"),
    [
        ("/search?q=lipa", "portal.reading.views.search.hits_page"),
        ("/sparql?query=ASK{}", "portal.extraction.views.sparql._run_query"),
    ],
)
@pytest.mark.parametrize("accept", ["text/html", "application/json"])
def test_only_staff_are_told_the_cause_of_an_outage(db, client, librarian, monkeypatch, path, failing, accept):
    monkeypatch.setattr(failing, Mock(side_effect=Unavailable("search.internal:9200 does not answer.")))
    answer = client.get(path, headers={"Accept": accept})
    assert answer.status_code == 503 and "just now" in answer.text and "search.internal" not in answer.text
    client.force_login(librarian)
    assert "search.internal" in client.get(path, headers={"Accept": accept}).text
