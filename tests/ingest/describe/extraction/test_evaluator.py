import pytest

from ingest.describe.extraction.results import Extraction
from tests.ingest.describe.extraction.sample_templates import applied, description, found, statement

ARTICLE = """<html prefix="dc: http://purl.org/dc/terms/"><head><meta property="og:title" content="Iz glave">
<meta name="Author" content="Meta Ana">
<script type="application/ld+json">{"@graph": [{"@type": "WebSite", "name": "Dnevnik"},
  {"@type": "Article", "name": "Sir &amp; med", "author": [{"name": "Zala"}, "Ana"]}]}</script></head>
<body><h1> Čebele\n in <b>med</b><br>2019<script>x()</script><!-- c --></h1>
<table><tr><td>celica</td></tr></table>
<p class="byline"><a href="../avtor/ana kos">Ana Kos</a>, <a href="/b">Bor Zupan</a></p>
<div itemscope itemtype="https://schema.org/Article"><p itemprop="author" itemscope><i itemprop="name">Eva</i></p>
  <p itemprop="name">Članek</p></div>
<div class="h-entry"><p class="p-name">Zapis</p><a class="p-author h-card" href="/i">Iva</a></div>
<p><span property="dc:creator">Žan</span> <span property="dc:creator">Cene</span>
<a rel="dc:source" href="/vir">vir</a></p>"""


@pytest.mark.parametrize(
    ("format", "path", "expected"),
    [
        ("general_html", "//h1", ["Čebele in med 2019"]),
        ("general_html", "//meta[@property='og:title']/@content", ["Iz glave"]),
        ("general_html", "/html/body/table/tbody/tr/td", ["celica"]),
        ("general_html", "count(//a)", ["4"]),
        ("general_html", "substring-before(//p[@class='byline'], ',')", ["Ana Kos"]),
        ("css", ".byline a", ["Ana Kos", "Bor Zupan"]),
        ("css", ".byline a:last-child::attr(href)", ["/b"]),
        ("meta", "author", ["Meta Ana"]),
        ("meta", "og:title", ["Iz glave"]),
        ("jsonld", "author/name", ["Zala", "Ana"]),
        ("jsonld", "Article/name", ["Sir & med"]),
        ("microdata", "name", ["Članek"]),
        ("microdata", "author/name", ["Eva"]),
        ("microdata", "author", ["Eva"]),
        ("microformats", "p-author/p-name", ["Iva"]),
        ("microformats", "h-entry/name", ["Zapis"]),
        ("rdfa", "dc:creator", ["Žan", "Cene"]),
        ("rdfa", "og:title", ["Iz glave"]),
        ("rdfa", "http://purl.org/dc/terms/source", ["https://dnevnik.example/vir"]),
    ],
)
def test_each_kind_of_location_finds_its_values(format, path, expected):
    assert found(ARTICLE, path, format=format) == expected


def test_the_first_location_that_finds_anything_gives_the_values():
    assert found(ARTICLE, "//h2", "//td", "//h1") == ["celica"]


def test_a_nonliteral_is_resolved_against_the_page():
    uris = found(ARTICLE, ".byline a", format="css", attributes='type="nonliteral"')
    assert uris == ["https://dnevnik.example/avtor/ana%20kos", "https://dnevnik.example/b"]


def test_only_dublin_core_goes_into_the_record():
    extraction = applied(
        "<h1>Naslov</h1><p>25. december 2019 ob 8:51</p><b>5 €</b>",
        statement("dc:title", "//h1"),
        statement("dcterms:issued", "//p"),
        statement("schema:price", "//b", attributes='dxl:as="money"'),
    )
    assert [(found.element, found.value) for found in extraction.statements()] == [
        ("title", "Naslov"),
        ("date", "2019-12-25"),
    ]
    assert Extraction.from_stored(extraction.stored()) == extraction


def constrained(inner):
    return statement("schema:size", "//i", more=f"<LiteralConstraint>{inner}</LiteralConstraint>")


@pytest.mark.parametrize(
    ("part", "kept", "message"),
    [
        (statement("dc:title", "//h1", attributes='minOccurs="1"'), 0, "title: found 0, but minOccurs is 1."),
        (statement("dc:title", "//b", attributes='maxOccurs="1"'), 2, "title: found 2, but maxOccurs is 1."),
        (statement("dc:date", "//i"), 1, "date: “velik” cannot be read as a date."),
        (statement("schema:price", "//p", attributes='dxl:as="money"'), 1, "holds several numbers"),
        (statement("schema:price", "//u", attributes='dxl:as="money"'), 1, "names no currency"),
        (statement("schema:price", "//i", attributes='dxl:as="number"'), 1, "cannot be read as a number"),
        (constrained("<SyntaxEncodingScheme>xsd:integer</SyntaxEncodingScheme>"), 1, "not of the datatype integer"),
        (constrained("<LiteralOption>majhen</LiteralOption>"), 1, "not among the allowed values: majhen"),
        (constrained("<Language>de</Language>"), 1, "language is sl, but the template allows de"),
    ],
    ids=range(9),
)
def test_a_violation_is_reported_and_the_value_kept(part, kept, message):
    extraction = applied("<p><b>5 €</b> <b>6 €</b></p><i>velik</i><u>7</u>", part)
    assert len(extraction.values) == kept
    assert [message in violation.message for violation in extraction.breaches] == [True]


def test_a_plain_profile_checks_the_record():
    profile = [statement(name, attributes='minOccurs="1"') for name in ("dc:title", "dc:rights")]
    extraction = applied("<title>Čebele na Kranjskem</title>", *profile)
    assert (extraction.values, [violation.name for violation in extraction.breaches]) == ([], ["rights"])


@pytest.mark.parametrize(
    ("format", "name", "price"),
    [("general_html", "//h3", ".//b"), ("css", "h3", "b"), ("microdata", "name", "price")],
)
def test_each_repeated_thing_has_its_own_values(format, name, price):
    item = '<li><h3 itemprop="name">{}</h3><b itemprop="price">{}</b></li>'
    html = item.format("Med", "1.299,00 €") + item.format("Sir", "4,50 €") + item.format("Sol", "")
    statements = (
        statement("schema:name", name, format=format),
        statement("schema:price", price, format=format, attributes='dxl:as="money" minOccurs="1"'),
    )
    extraction = applied(html, description(*statements, attributes='ID="izdelek" dxl:each="//li"'))
    things = [[value.text for value in thing.values] for thing in extraction.values]
    assert things == [["Med", "1299.00"], ["Sir", "4.50"], ["Sol"]]
    assert [violation.name for violation in extraction.breaches] == ["izdelek 3, price"]
    assert extraction.statements() == []


def test_a_statement_can_have_another_description_as_its_value():
    refers = statement("dc:creator", more='<NonLiteralConstraint descriptionTemplateRef="person"/>')
    person = description(statement("foaf:name", "."), attributes='ID="person" dxl:each="//p[@class=\'byline\']/a"')
    extraction = applied(ARTICLE, description(refers), person)
    assert [found.value for found in extraction.statements()] == ["Ana Kos", "Bor Zupan"]


def test_a_price_in_markup_has_a_decimal_point_and_its_currency_beside_it():
    html = '<script type="application/ld+json">{"offers": {"price": 1.459, "priceCurrency": "EUR"}}</script>'
    [price] = applied(
        html, statement("schema:price", "offers/price", format="jsonld", attributes='dxl:as="money"')
    ).values
    assert (price.text, price.currency) == ("1.459", "EUR")


@pytest.mark.parametrize(
    ("format", "path", "html"),
    [
        ("microdata", "price", '<p itemscope><i itemprop="price" content="1.699">1,699 €</i></p>'),
        ("rdfa", "schema:price", '<p typeof="schema:Offer"><i property="schema:price" content="1.699">1,699 €</i></p>'),
        ("microdata", "price", '<p itemscope><i itemprop="price">1,699</i></p>'),
    ],
)
def test_a_number_given_for_machines_has_a_decimal_point_in_any_language(format, path, html):
    assert found(html, path, format=format, attributes='dxl:as="number"') == ["1.699"]


def test_a_marked_up_number_that_people_read_follows_the_pages_language():
    html = '<p itemscope><i itemprop="price">1.699</i></p>'
    assert found(html, "price", format="microdata", attributes='dxl:as="number"') == ["1699"]
