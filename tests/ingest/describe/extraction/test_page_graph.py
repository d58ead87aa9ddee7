import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import RdfFormat, Store, parse

from ingest.describe.extraction.markup import PageMarkup
from ingest.describe.extraction.page_graph import n_triples
from ingest.describe.extraction.vocabularies import PREFIXES
from tests.ingest.describe.extraction.sample_templates import URL, applied, description, statement


def holds(html, pattern, extraction=None):
    store = Store()
    store.load(n_triples(PageMarkup(html, URL), extraction), RdfFormat.N_TRIPLES)
    return bool(store.query(f"ASK {{ {pattern} }}", prefixes=PREFIXES, base_iri=URL))


def json_ld(value):
    return f'<script type="application/ld+json">{json.dumps(value)}</script>'


def test_all_that_a_page_says_hangs_from_its_url():
    html = f"""<base href="/"><meta property="og:title" content="Med">
    {json_ld({"@context": "https://schema.org", "@type": "Product", "image": "a.jpg", "offers": {"price": 4.5}})}
    <div itemscope itemtype="https://schema.org/Person"><a itemprop="url" href="ana">x</a></div>
    <p class="h-card">Bor</p><p class="h-full">slog</p><li>Sir <b>2 €</b></li>"""
    price = statement("schema:price", "b", attributes='dxl:as="money"')
    extraction = applied(html, description(price, attributes='dxl:each="//li"'))
    pattern = """<> og:title "Med" ; dcterms:hasPart [ schema:price 2.0 ; schema:priceCurrency "EUR" ] ;
        foaf:topic [ a schema:Product ; schema:image </a.jpg> ; schema:offers [ schema:price 4.5 ] ],
                   [ a schema:Person ; schema:url </ana> ], [ a mf:h-card ; mf:name "Bor" ]"""
    assert holds(html, pattern, extraction)
    assert not holds(html, '?thing ?has "slog"')


def test_no_context_or_vocabulary_is_fetched(site):
    remote = site.add("/context", '{"@context": {"ime": "http://schema.org/name"}}', type="application/ld+json")
    blocks = [
        {"@context": remote, "ime": "a", "http://schema.org/name": "kept"},
        {"@context": [{"@import": remote}, {"x": {"@id": "urn:x", "@context": remote}}], "x": {"ime": "b"}},
    ]
    html = "".join(map(json_ld, blocks)) + f'<p vocab="{remote}#" property="ime">c</p>'
    assert holds(html, '[] schema:name "kept"')
    assert not holds(html, '[] schema:name "a"')
    assert site.requests == []


def test_rdfa_with_an_empty_reference_is_still_read():
    assert holds('<meta property="og:title" content="Med"><p about="[]" property="og:type">x</p>', '<> og:title "Med"')


def test_one_broken_address_or_block_costs_nothing_else():
    html = json_ld({"@id": 5, "@type": {}}) + json_ld({"name": "Med\0", "url": "http://["})
    html += '<p itemscope><a itemprop="url" href="http://[">x</a><i itemprop="name">Sir</i></p>'
    assert holds(html, '[] schema:name "Med" . [] schema:name "Sir"')


KEYS = st.sampled_from(
    ["@context", "@id", "@type", "@value", "@graph", "@list", "@language", "@reverse", "name", "url"]
)
LEAVES = st.sampled_from([None, True, 1, 0.5, "", "a b", "\ud800", "_:b", "http://[", "http://a/#b#c", "@vocab", "x:y"])


@given(st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4)))
def test_any_json_gives_a_graph_that_a_strict_parser_reads(value):
    html = json_ld(value) + json_ld({"name": "Med"})
    assert "Med" in [quad.object.value for quad in parse(n_triples(PageMarkup(html, URL), None), RdfFormat.N_TRIPLES)]


@pytest.mark.parametrize(
    "html", ["", "<frameset>", "<div itemscope itemprop=a>" * 600, "<b 1=2 a:b property=x:y>\0"], ids=range(4)
)
def test_odd_pages_have_a_graph_too(html):
    assert holds(f'<meta property="og:title" content="Med">{html}', '<> og:title "Med"')


def test_an_old_microformat_is_read_as_the_present_one():
    html = """<div class=hentry><h1 class=entry-title>Med</h1>
    <div class=entry-content>Iz <a rel=tag href=/oznake/panj>panja</a>.</div></div>"""
    assert holds(html, '[] a mf:h-entry ; mf:name "Med" ; mf:content "Iz panja." ; mf:category "panj"')
