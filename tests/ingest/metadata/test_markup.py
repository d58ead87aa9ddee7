"""What the public test suites in `test_expected_graphs.py` leave out."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import RdfFormat, parse, serialize

from ingest.describe.extraction.markup import PageMarkup
from ingest.describe.extraction.page_graph import page_triples
from ingest.text.nodes import MAX_READ
from tests.ingest.describe.extraction.test_page_graph import URL, holds


@pytest.mark.parametrize(
    ("html", "pattern"),
    [
        ('<div rel="foaf:knows"><p><a href="/ana">x</a></p><a href="/bor">y</a></div>', "<> foaf:knows </ana>, </bor>"),
        ('<a rev="foaf:made" href="/ana">x</a>', "</ana> foaf:made <>"),
        ('<p lang="sl"><i property="dc:title">Med</i></p>', '<> dcterms:title "Med"@sl'),
        ('<time property="dc:date" datetime="2019-12-25">božič</time>', '<> dcterms:date "2019-12-25"^^xsd:date'),
        ('<i property="dc:creator" inlist>A</i><i property="dc:creator" inlist>B</i>', '<> dcterms:creator ("A" "B")'),
        ('<a rel="license nofollow" href="/l">x</a>', "<> ?license </l>"),
        ('<p itemScope><i itemProp="name">Med</i></p>', '[] schema:name "Med"'),
        (
            "<p itemscope itemref=b><i id=b itemprop=a itemscope itemref=b><b itemprop=name>Med</b>",
            '[] schema:a [ schema:name "Med" ]',
        ),
        (
            '<p itemscope><i itemprop=text>a &lt; b<script>x</script><br><b title=">">c</b></i>',
            '[] schema:text "a < b\\nc"',
        ),
        (
            "<p class=vevent><i class=dtstart><b class=value>2019-12-25</b> <b class=value>7pm</b></i>",
            '[] mf:start "2019-12-25 19:00"',
        ),
        (
            '<p class=hentry><a rel=tag href="/?tag=med">x</a><i class=author>Ana</i>',
            '[] mf:category "med" ; mf:author [ mf:name "Ana" ]',
        ),
    ],
)
def test_markup_states(html, pattern):
    assert holds(html, pattern)


@pytest.mark.parametrize("attributes", ["itemprop=text", "property=dc:title", "class=e-content"])
def test_nested_properties_do_not_each_read_the_whole_page(attributes):
    html = "<div itemscope class=h-entry>" + "".join(f"<div {attributes}>{at}" for at in range(2000)) + "lipa " * 4000
    assert 0 < sum(len(str(triple.object)) for triple in page_triples(PageMarkup(html, URL))) < 1.1 * MAX_READ


WRITTEN = """itemscope itemprop itemprop=a itemref=x id=x itemtype=: itemid=[ href href=http://[ src=a about about=[_:a]
resource=# typeof typeof=rdfa:Pattern property property=a:b property=rdfa:copy rel=a:b rev=a:b inlist vocab=x: rel=tag
datatype=rdf:HTML lang=! content=%\0 class class=h-card class=hentry class=author class=dt-x class=value"""
ELEMENTS = st.builds(
    lambda tag, attributes: f"<{tag} {' '.join(attributes)}>1",
    st.sampled_from(["div", "a", "img", "time", "body", "/div"]),
    st.lists(st.sampled_from(WRITTEN.split()), max_size=4),
)


@settings(max_examples=200, deadline=None)
@given(st.lists(ELEMENTS, max_size=8))
def test_any_markup_gives_a_graph_that_a_strict_parser_reads(elements):
    triples = page_triples(PageMarkup("".join(elements), URL))
    assert len(list(parse(serialize(triples, format=RdfFormat.N_TRIPLES), RdfFormat.N_TRIPLES))) == len(triples)
