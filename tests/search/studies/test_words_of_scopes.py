from math import log

import pytest

from ingest.access import Policy
from ingest.access.rules import add_rule
from ingest.exceptions import Refusal
from search.studies.changes import diff_captures
from search.studies.comparison import compare
from search.studies.concordance import concordance_of
from search.studies.corpus import Corpus
from search.studies.trends import trends_of
from search.studies.vocabulary import vocabulary_of
from tests.topics import page


def corpus():
    return Corpus(Policy.load())


@pytest.fixture
def sites(archive):
    archive.add_records(
        page("https://a.si/1", "Stara hiša.", time="2017"),
        page("https://a.si/1", "Gledališče in lutke v gledališču, mesto.", time="201803"),
        page("https://a.si/2", "Lutka in mesto.", time="201805"),
        page("https://b.si/1", "Mesto in lutka in kolo.", time="2019"),
        page("https://c.si/1", "Mesto, kolo, panj.", time="2019"),
        page("https://c.si/2", "Panj.", time="2019"),
        page("https://closed.si/", "Gledališče in skrivnost.", time="2019"),
    )
    add_rule("domain", "closed.si", "record_only")


def test_weights_follow_the_stated_formula_and_a_page_counts_once(sites):
    found = vocabulary_of(corpus(), "site:a.si")
    assert (found.documents, found.words, found.distinct, found.sampled) == (2, 9, 5, False)
    expected = {"gledališče": 2 * log(5 / 2), "lutka": 2 * log(5 / 4), "mesto": 0}
    assert {term.term: term.weight for term in found.terms} == pytest.approx(expected, abs=1e-4)
    assert found.terms[0].forms == {"gledališče": 1, "gledališču": 1}
    in_scope = vocabulary_of(corpus(), "site:a.si", idf="scope").terms
    assert [term.weight for term in in_scope] == [0, 0, 0]
    assert [(term.term, term.weight) for term in vocabulary_of(corpus(), "", "tf", limit=1).terms] == [("mesto", 4)]
    assert vocabulary_of(corpus(), "site:none.si").terms == []


def test_a_word_is_shown_in_its_contexts_however_it_is_typed(sites):
    found = concordance_of(corpus(), "", "GLEDALISCU")
    assert [(line.before, line.form, line.after) for line in found.lines][1:] == [
        ("Gledališče in lutke v ", "gledališču", ", mesto.")
    ]
    sample = concordance_of(corpus(), "", "mesto", 2)
    assert (sample.sampled, sample.documents, sample.pages) == (True, 2, 4)


def test_three_scopes_part_their_words_into_seven_regions(sites):
    found = compare(corpus(), ["site:a.si", "site:b.si", "site:c.si"], 0)
    assert {tuple(region.scopes): region.terms for region in found.regions} == {
        (0, 1, 2): ["mesto"], (0, 1): ["lutka"], (0, 2): [], (1, 2): ["kolo"], (0,): ["gledališče"], (1,): [],
        (2,): ["panj"],
    }  # fmt: skip
    leading = compare(corpus(), ["https://a.si/1", "site:c.si"], 1)
    assert [region.terms for region in leading.regions] == [[], ["gledališče"], ["panj"]]
    assert [region.count for region in compare(corpus(), ["site:x.si", "site:y.si"], idf="scope").regions] == [0, 0, 0]
    with pytest.raises(Refusal, match="two or three"):
        compare(corpus(), ["site:a.si"])


def test_a_trend_counts_main_text_and_each_point_leads_to_its_pages(engine, sites, archive):
    lutka, menu = trends_of(corpus(), "", ["lutkami", " jedilnik", ""]).trends
    assert [(point.period, point.pages, point.total) for point in lutka.points] == [
        ("2017", 0, 1),
        ("2018", 2, 2),
        ("2019", 1, 3),
    ]
    assert [archive.search(point.query).total for point in lutka.points] == [0, 2, 1]
    assert not any(point.pages for point in menu.points)
    [monthly] = trends_of(corpus(), "site:a.si from:2018", ["gledalisce"], "month").trends
    assert [(point.period, point.share) for point in monthly.points] == [("2018-03", 1), ("2018-05", 0)]
    with pytest.raises(Refusal, match="one to 5"):
        trends_of(corpus(), "", list("abcdef"))


def test_changes_are_shown_word_by_word_between_any_two_captures(archive):
    first = archive.add("https://a.si/", "<p>Cena je 10 evrov, danes.</p>", time="2018")
    archive.add("https://a.si/", "<p>Cena je 12 evrov, le danes.</p>", time="2019")
    archive.add("https://a.si/", "<p>Cena je 12 evrov, le danes.</p>", time="2020")
    found = diff_captures("a.si", Policy.load())
    assert [(segment.change, segment.text.strip()) for segment in found.stretches] == [
        ("kept", "Cena je"), ("removed", "10"), ("added", "12"), ("kept", "evrov,"), ("added", "le"),
        ("kept", "danes."),
    ]  # fmt: skip
    assert (found.old.capture, found.kept, found.removed, found.added) == (first.id, 4, 1, 2)
    assert diff_captures("a.si", Policy.load(), "2019", "2020").added == 0
    assert diff_captures("a.si", Policy.load(), "2020", first.id).removed == 2
    add_rule("capture", first.id, "block", reason="Court order.")
    assert diff_captures("a.si", Policy.load()).added == 0
    with pytest.raises(Refusal, match="no readable capture"):
        diff_captures("a.si", Policy.load(), first.id)


def test_a_bare_host_as_a_scope_is_that_site(sites):
    assert vocabulary_of(corpus(), " A.si ").terms == vocabulary_of(corpus(), "site:a.si").terms
    assert concordance_of(corpus(), "c.si", "mesto").forms == {"mesto": 1}
    assert trends_of(corpus(), "c.si", ["kolo"]) == trends_of(corpus(), "site:c.si", ["kolo"])


@pytest.mark.parametrize(
    ("scope", "meant"),
    [
        ("a.si from:2018", "site:a.si from:2018"),
        ("mesto   www.A.si", "mesto site:a.si"),
        ("(a.si OR c.si) -b.si", "(site:a.si OR site:c.si) -site:b.si"),
        ('"a.si" =a.si a.si* title:(a.si) url:a.si', None),
        ("node.js closed.si from:2018", None),
    ],
)
def test_a_bare_host_is_a_site_beside_other_terms_too(sites, scope, meant):
    assert corpus().query_for(scope) == (meant or scope)
    assert corpus().scope(scope) == corpus().scope(meant or scope)


def test_a_page_named_without_its_scheme_is_the_same_scope_in_every_study(sites):
    assert concordance_of(corpus(), "a.si/2", "mesto").forms == {"mesto": 1}
    [trend] = trends_of(corpus(), "a.si/2", ["mesto"]).trends
    assert [(point.period, point.share) for point in trend.points] == [("2018", 1)]
