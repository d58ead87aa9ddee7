import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.metadata.draft import draft_record
from ingest.metadata.mappings import ElementMapping, MarkupVocabulary
from ingest.metadata.statements import Element, Source, by_element
from ingest.text.pages import read_page

URL = "https://www.mestnilist.example/novice/most"
HEADLINE = "Nov most čez Savo je odprt"
SLOVENE = "Včeraj so v mestu slovesno odprli nov most, ki so ga gradili več kot tri leta in je stal precej denarja. "
TEXT = f"<p>{SLOVENE * 3}</p>" * 3
ENGLISH = "<p>The town opened its new bridge yesterday, after more than three years of work on both banks.</p>" * 8
H1 = f"<h1>{HEADLINE}</h1>"


def page(html, url=URL):
    return read_page(html.encode(errors="replace"), url=url, content_type="text/html", language="sl")


def drafted(html, url=URL):
    return by_element(draft_record(page(html, url)))


def article(under="", head="", after="", above="", text=TEXT):
    return f"<title>{HEADLINE} - Mestni list</title>{head}<body><article>{above}{H1}{under}{text}{after}</article>"


def meta(name, content):
    return f'<meta name="{name}" content="{content}">'


def json_ld(**properties):
    return f'<script type="application/ld+json">{json.dumps({"@type": "NewsArticle"} | properties)}</script>'


def test_dublin_core_tags_give_all_fifteen_elements():
    stated = {
        "title": "Most", "creator": "Novak, Ana", "subject": "mostovi", "description": "O mostu.", "type": "Image",
        "contributor": "Miha Kos", "date": "2019-12-25", "publisher": "Občina", "format": "text/html",
        "identifier": URL,

        "source": "Letopis", "language": "sl", "relation": "https://a.example/", "coverage": "Kranj", "rights": "CC BY",
    }  # fmt: skip
    tags = "".join(meta(f"DC.{name.title()}", value) for name, value in stated.items())
    assert drafted(tags) == {name: [value] for name, value in stated.items()}


def test_an_unknown_element_stays_empty():
    body = "<p>Rok za prijavo na razpis, ki ga je objavila občina v svojem glasilu, se izteče 5. maja 2020 opoldne.</p>"
    assert set(drafted(body + TEXT)) == {"type", "format", "identifier", "language"}


def test_sources_give_way_in_the_order_of_trust():
    sources = {
        Source.DUBLIN_CORE: meta("dcterms.creator", "Ana Ena"),
        Source.CITATION: meta("citation_author", "Ana Dve"),
        Source.JSON_LD: json_ld(author={"@type": "Person", "name": "Ana Tri"}),
        Source.MICRODATA: '<div itemscope itemtype="https://schema.org/Article"><i itemprop=author>Ana Štiri</i></div>',
        Source.RDFA: '<div vocab="https://schema.org/" typeof="Article"><i property=author>Ana Pet</i></div>',
        Source.MICROFORMATS: '<div class=h-entry><i class="p-author h-card">Ana Šest</i></div>',
        Source.OPEN_GRAPH: '<meta property="article:author" content="Ana Sedem">',
        Source.META: meta("author", "Ana Osem"),
    }
    for best in list(sources):
        creators = [
            statement
            for statement in draft_record(page("".join(reversed(sources.values()))))
            if statement.element == "creator"
        ]
        assert [statement.source for statement in creators] == [best]
        del sources[best]


@pytest.mark.parametrize(
    "html",
    [
        f"<title>{HEADLINE} | Mestni list</title>",
        f"<title>{HEADLINE}</title><header><div class=tools><h1>Pisava</h1></div></header><main>{TEXT}</main>",
        f"<title>MestniList.example » Blog Archive » {HEADLINE}</title>",
        f"<title>Mestni list: {HEADLINE}</title>",
        f"<title>{HEADLINE} - Kronika - Mestni list</title>{H1}",
        f"<title>Mestni list</title>{meta('og:title', 'Mestni list')}<h1><a href='/'>Mestni list</a></h1>{H1}",
        f"<title>Most čez Savo: vse, kar morate vedeti</title><h1>Glavna navigacija</h1>{H1}",
        f"<title>{HEADLINE} - Kronika</title><h1 class=site-title>Glas mesta</h1><h2>{HEADLINE}</h2>",
        f"{meta('og:title', HEADLINE)}<h1><span>Promet</span> <span>{HEADLINE}</span></h1>",
        f"{meta('og:title', 'Nov most čez Savo je …')}<h1>Nov most<br>čez Savo je odprt</h1>",
        f"{meta('DC.title', 'Mestni list')}{meta('og:title', '{{ page.title }}')}<title>Untitled Document</title>{H1}",
        f"{json_ld(headline=HEADLINE.replace('č', '&#269;'))}<h1>Kronika</h1>",
        f"<title>Mestni list</title><h1>Mestni list</h1><article><h2>{HEADLINE}</h2>{TEXT}</article>",
    ],
)
def test_the_title_is_the_headline_and_not_the_sites_name(html):
    assert drafted(html)["title"] == [HEADLINE]


def test_a_front_pages_title_is_the_sites_name():
    assert drafted("<title>Domov - Mestni list</title>", "https://mestnilist.example/")["title"] == ["Mestni list"]


@pytest.mark.parametrize(
    "html",
    [
        article("<p>Avtorica: Ana Novak, 25. 12. 2019</p>"),
        article("<p>Piše: <b>Ana Novak</b></p>"),
        article("<p>25. 12. 2019 | Ana Novak | Foto: Miha Kos</p>"),
        article("<p>Posted on December 25, 2019 by <a href=/u/1>Ana Novak</a></p>", text=ENGLISH),
        article("<p>Veröffentlicht am 25.12.2019 von Ana Novak</p>"),
        article("<p>Par Ana Novak, le 25 décembre 2019</p>"),
        article("<div class=c-byline>By Ana Novak, Staff Writer | Updated 10:30</div>", text=ENGLISH),
        article("<div class=author><span>Foto: Miha Kos</span></div><a rel=author href=/a>Ana Novak</a>"),
        article(after="<p>Besedilo: Ana Novak</p>"),
        article(after="<p><em>Ana Novak</em></p>"),
        article(after="<div class=author-box><h4>About Ana Novak</h4><p>She writes about bridges and roads.</p></div>"),
        article(head=meta("author", "Mestni list"), under="<p class=byline>Ana Novak</p>"),
        article(head=json_ld(author={"name": "admin"}), under="<p class=avtor>Ana Novak</p>"),
        article(head=json_ld(**{"@graph": [{"@id": "#a", "name": "Ana Novak"}]}, author={"@id": "#a"})),
        article(head=meta("article:author", "https://social.example/ana") + meta("author", "Ana Novak")),
    ],
)
def test_the_byline_names_the_creator(html):
    assert drafted(html).get("creator") == ["Ana Novak"]


@pytest.mark.parametrize(
    "byline", ["Ana Novak in Miha Kos", "Ana Novak, Miha Kos", "<a>Ana Novak</a> in <a>Miha Kos</a>"]
)
def test_each_of_several_authors_is_a_value(byline):
    assert drafted(article(f"<p>Avtorja: {byline}</p>"))["creator"] == ["Ana Novak", "Miha Kos"]


@pytest.mark.parametrize(
    "html",
    [
        article(head=meta("author", "mestnilist.example")),
        article(head=meta("og:site_name", "Glas Gorenjske") + json_ld(author={"name": "Glas Gorenjske"})),
        article(after="<div id=comments><div class=comment><b class=comment-author>Miha Kos</b></div></div>"),
        article(after="<ul><li><a href=/zaposlovanje/avtorska-pogodba/>Avtorska pogodba</a></li></ul>"),
        article("<figure><figcaption class=author>Miha Kos</figcaption></figure>"),
        article("<p>By the end of the year, cars will cross it.</p>", text=ENGLISH),
    ],
)
def test_the_site_a_commenter_and_a_photographer_are_no_creators(html):
    assert "creator" not in drafted(html)


@pytest.mark.parametrize(
    "html",
    [
        article("<p>25. decembra 2019</p>"),
        article(above="<span>25.12.2019</span>"),
        article("<p>Posodobljeno: 3. 1. 2020</p><p>Objavljeno: 25. 12. 2019</p>"),
        article("<time datetime='2019-12-25T10:00'>pred dvema dnevoma</time>"),
        article("<span>25</span><span>Dec</span><span>2019</span>"),
        article(f"<p>Kranj, 25. decembra 2019 – {SLOVENE}</p>"),
        article(f"<p>Kranj (STA) – {SLOVENE}</p><p>Sporočilo za javnost št. 12 z dne 25. 12. 2019</p>"),
        article(after="<p>Zadnja sprememba: 25. 12. 2019</p>"),
        article(after="<p>Kranj, 25. 12. 2019</p>"),
        article(
            after="<footer>This entry was posted in Roads and tagged bridge, river, Sava, traffic and town on "
            "December 25, 2019 by a reader.</footer>"
        ),
        article(after="<abbr class=published title='2019-12-25T10:00:00+01:00'>10:00</abbr>"),
        article(head=meta("date", "2021-06-01"), under="<p class=date>25. 12. 2019</p>"),
        article(head=json_ld(datePublished="1970-01-01T00:00:00Z", dateModified="2019-12-25")),
        article(head=json_ld(datePublished="2019-12-24T23:30:00Z"), under="<p>25. 12. 2019 ob 0.30</p>"),
        article(head='<script>data = {"publishedAt":"2019-12-25T10:00:00Z"}</script>'),
        article(head='<meta itemprop="datePublished" content="2019-12-25">'),
        article("<p>25. 12. 2019</p>", after="<aside><a href=/x>Druga novica</a> <time>3. 1. 2020</time></aside>"),
    ],
)
def test_the_date_is_that_of_publication(html):
    assert drafted(html).get("date") == ["2019-12-25"]


@pytest.mark.parametrize(
    "path", ["2019/12/25/most/", "2019/dec/25/most", "most-20191225.html", "novice/2019-12-25-most"]
)
def test_an_address_can_tell_the_date(path):
    assert drafted(article(), f"https://a.example/{path}")["date"] == ["2019-12-25"]


@pytest.mark.parametrize(
    "text",
    [
        "Just another WordPress site", "Joomla! - the dynamic portal engine and content management system",
        "{{ description }}", "%%excerpt%%", "Your description goes here", "Lorem ipsum dolor sit amet", "...",
        "Mestni list", HEADLINE, "Opis strani", "Default Description",
    ],
)  # fmt: skip
def test_a_placeholder_is_no_description(text):
    assert drafted(article(head=meta("og:description", text) + meta("description", "O mostu.")))["description"] == [
        "O mostu."
    ]


def test_of_a_whole_sites_keywords_only_those_in_the_text_are_kept():
    head = meta("keywords", ", ".join(["most", "mesto", *(f"rubrika {number}" for number in range(25))]))
    assert drafted(article(head=head))["subject"] == ["most", "mesto"]


def test_declared_keywords_are_parted_and_given_once():
    head = meta("keywords", "most, Sava;promet, , Mestni list") + meta("article:tag", "Most")
    assert drafted(article(head=head))["subject"] == ["Most", "Sava", "promet"]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (f"<html lang=en>{TEXT}", ["sl"]),
        (f"<html lang=SL_si>{TEXT}", ["sl-SI"]),
        (f"{meta('DC.language', 'ger')}<p>12", ["de"]),
        ("<p>12", None),
    ],
)
def test_the_language_is_a_tag_that_the_text_bears_out(html, expected):
    assert drafted(html).get("language") == expected


def test_drupals_rdfa_is_read_as_dublin_core():
    dated = '<span property="dc:date dc:created" content="2019-12-25T10:00:00+01:00"></span>'
    html = f'<meta property="twitter:creator" content="@list"><div typeof="sioc:Item foaf:Document">{H1}{dated}</div>'
    assert [statement.source for statement in draft_record(page(html)) if statement.element in ("date", "creator")] == [
        Source.RDFA
    ]


def test_an_edited_mapping_takes_effect():
    mappings = (ElementMapping(MarkupVocabulary.SCHEMA, "isPartOf/issn", Element.SOURCE),)
    draft = draft_record(page(json_ld(isPartOf={"issn": "1234-5679"}, description="O mostu.")), mappings)
    assert by_element(draft)["source"] == ["1234-5679"]
    assert "description" not in by_element(draft)


def test_a_files_properties_fill_its_record():
    text = read_page(f"Letno poročilo\n{SLOVENE * 3}".encode(), url=URL, content_type="text/plain", language="sl")
    properties = {"creator": "Ana Novak", "keywords": "most; promet", "created": "2019-12-25", "subject": "O mostu."}
    found = by_element(draft_record(replace(text, kind="pdf", properties=properties)))
    assert [found[name] for name in ("title", "creator", "subject", "date", "format")] == [
        ["Letno poročilo"], ["Ana Novak"], ["most", "promet"], ["2019-12-25"], ["application/pdf"],
    ]  # fmt: skip
    assert "creator" not in by_element(draft_record(replace(text, properties={"creator": "Windows User"})))


JSON = st.recursive(
    st.none()
    | st.integers()
    | st.sampled_from(["Article", "#a", "a\x00\ud800b", "2019-12-25", "9999-12-31T23:00:00Z", ""]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(
                [
                    "@type",
                    "@id",
                    "@graph",
                    "@value",
                    "author",
                    "name",
                    "headline",
                    "datePublished",
                    "publisher",
                    "mainEntity",
                ]
            ),
            inner,
        )
    ),
)
PIECES = st.sampled_from(
    "<h1> </h1> <title> </title> <frameset> <svg> <template> <a href=/> <a href> <p class=author> "
    "<p class> <html lang> "
    "<div itemscope> <i itemprop=author> <div class=hentry> "
    "<meta name=author content> <time datetime=2019-12-25> "
    "<div typeof=Article> <link rel=license href=http://[> <link rel=canonical href=http://[> "
    "By Ana Novak | - &#1; 25.12.2019".replace("> ", ">\t").split("\t")
)


@given(st.lists(PIECES, max_size=12), JSON, st.sampled_from([URL, ""]))
def test_any_markup_gives_a_draft_that_can_be_stored(pieces, data, url):
    script = f'<script type="application/ld+json">{json.dumps(data)}</script>'
    for statement in draft_record(page("".join(pieces) + script, url)):
        assert statement.value.strip()
        assert statement.value.isprintable()
