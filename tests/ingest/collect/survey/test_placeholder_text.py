import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.collect.survey.near_duplicates import groups_of, sketch_of
from ingest.collect.survey.page_outline import outline_of
from ingest.collect.survey.placeholder_text import placeholder_wording
from tests.ingest.collect.survey.hosts import html, prose


@pytest.mark.parametrize(
    ("title", "text", "words"),
    [
        ("primer.si", "This domain may be FOR SALE. Related searches", "domain may be for sale"),
        ("", "Domena moja-stran.si je uspešno registrirana.", "domena moja stran si je uspešno registrirana"),
        ("Dobrodošli", "Spletna stran je v izdelavi.", "v izdelavi"),
        ("Coming Soon", prose(1, 60), "coming soon"),
        ("", "Diese Domain steht zum Verkauf!", "domain steht zum verkauf"),
        ("", "Bu alan adı satılıktır", "alan adı satılıktır"),
        ("", "It works!", "it works"),
        ("Apache2 Ubuntu Default Page: It works", prose(1, 500), "Apache2 Ubuntu Default Page: It works"),
        ("Index of /", "Name Last modified Size", "Index of /"),
        ("Novice", prose(1, 300) + " Znana domena je naprodaj.", ""),
        ("Mizarstvo Novak", prose(1, 50) + " Nov cenik je v pripravi.", ""),
        ("Index of Slovene authors", "Prešeren, Cankar", ""),
        ("Hiša je naprodaj", "Prodamo hišo ob morju.", ""),
    ],
)
def test_wording_gives_a_placeholder_away_but_not_a_page_that_mentions_one(title, text, words):
    assert placeholder_wording(title, text) == words


def test_pages_from_one_template_are_grouped_and_others_are_not():
    texts = {f"p{n}.example": f"{prose(0, 30)} www.p{n}.example {n} {prose(1, 10)}" for n in range(50)}
    texts |= {f"l{n}.example": prose(n + 2, 40) for n in range(500)}
    groups = groups_of({domain: sketch_of(text, domain) for domain, text in texts.items()})
    assert [sorted(group) for group in groups if len(group) > 1] == [sorted(list(texts)[:50])]


def test_another_crawlers_parked_home_page_ranks_last(archive):
    archive.add("https://prodaj.example/", html("Kolo", "Kolo, kolo. Ta domena je naprodaj."))
    archive.add("https://kolesar.example/", html("Izleti", f"{prose(1)} kolo"))
    archive.catch_up()
    assert archive.search("kolo").urls == ["https://kolesar.example/", "https://prodaj.example/"]


PIECES = [
    "<a href='",
    "<base href='",
    "<meta http-equiv=refresh content='0;url=",
    "'>",
    "http://[",
    "//",
    "\0",
    "č",
    "<!--",
    "<title>",
    "<?xml encoding='x'?>",
    "%",
    "<head>",
]


@given(st.lists(st.sampled_from(PIECES), max_size=12), st.sampled_from(["text/html", "text/css", "text/plain", ""]))
def test_any_markup_gives_only_web_addresses(pieces, content_type):
    outline = outline_of("".join(pieces).encode(), "http://a.example/", content_type)
    assert all(url.startswith("http") and url.isascii() for url in outline.links + outline.embeds)
