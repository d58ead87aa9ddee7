"""What the search page says to people who paste, mistype or look for what is not there."""

import html
import re

import pytest

from portal.reading.forms import AdvancedForm
from search.models import SynonymGroup
from search.query.addresses import likeliest_reading
from search.query.parser import parse
from search.query.stray_signs import stray_signs
from tests import warcs

TEXT = "Vso noč je nad dolino pihal severni veter, zato so sadjarji v nasadih jablan kurili ognje proti pozebi"
URL = "https://sadje.example/pozeba"


def search(client, query):
    return client.get("/search", {"q": query})


def link(response, text):
    return html.unescape(re.search(rf'href="([^"]*)"[^>]*>{text}', response.text)[1])


@pytest.mark.parametrize(
    "sign", ["-5", "–zato", "+386", "=15", "to:", "Type:", "NOT", "ALI", "x*", "https://sta.example/1", "(-3"]
)
def test_each_operator_that_prose_has_by_chance_can_be_taken_out(sign):
    stray = stray_signs(f"{TEXT} {sign} stopinj")
    query = parse(stray.without)
    assert stray.found == [sign.lstrip("(")] and list(query.parts) == query.loose
    assert stray_signs(stray.without) is None


def test_operators_that_are_meant_are_not_called_stray():
    assert stray_signs("pozeba -oglas") is None
    assert stray_signs(f'{TEXT} - e-pošta "pri -5 stopinjah" host:sadje.example from:2019 to:2019') is None


@pytest.mark.parametrize(
    ("pasted", "url"),
    [
        ("https://a.example/x?utm_source=a).", "https://a.example/x"),
        ("https://a.example/x_(y)).", "https://a.example/x_(y)"),
    ],
)
def test_an_address_to_save_loses_the_sentence_around_it(pasted, url):
    assert likeliest_reading(pasted) == url


def test_a_search_that_fails_says_why_and_leads_on(archive, client):
    archive.add_records(
        warcs.response(URL, f"<title>Pozeba</title><p>{TEXT} pri -5 stopinjah. Vitamin C in pravica do porabe.</p>"),
        warcs.response("https://koda.example/", "<title>Jeziki</title><p>Pišemo v jeziku F# vsak dan.</p>"),
    )
    for pasted in (f"{TEXT} pri -5 stopinjah", f"Pomeni to: {TEXT}", f"{TEXT} (https://sta.example/1)"):
        plain = client.get("/search" + link(search(client, pasted), "Search for it as plain text"))
        assert [hit.url for hit in plain.context["results"].hits] == [URL]
    for cited in (f"»{URL}«", f"Dostopno na: {URL} (12. 3. 2019).", f"https://arhiv.example/web/2019/{URL}"):
        assert link(search(client, cited), "sadje.example/pozeba") == f"/web/*/{URL}"
    lacking = search(client, "(https://sadje.example/hruške?fbclid=1).")
    assert link(lacking, "sadje.example<") == "/sites/sadje.example"
    assert link(lacking, "See what is near it") == "/web/*/https://sadje.example/hru%C5%A1ke"
    assert "No page found has C++ with these signs" in search(client, "C++").text
    assert "with these signs" not in search(client, "F#").text
    assert "The code is mistyped" in search(client, "7K3M-Q9X0").text
    assert "mistyped" not in search(client, "0353-965X").text
    assert [archive.search(f"pravica do {word}").suggestion for word in ("pozabe", "porabbe")] == [
        None,
        "pravica do porabe",
    ]


def test_the_advanced_form_shows_every_field_that_it_has(archive, client):
    page = client.get("/search/advanced").text
    assert [name for name in AdvancedForm.base_fields if f'name="{name}"' not in page] == []
    assert client.get("/search/advanced", {"all_words": "", "published": "2016 - 2018"}).status_code == 302


def test_editing_synonyms_makes_no_twin_and_loses_nothing_typed(archive, client, librarian):
    client.force_login(librarian)
    client.post("/synonyms", {"groups": "avto = avtomobil\nkolo = bicikel"})
    path = f"/synonyms/{SynonymGroup.objects.latest('id').id}"
    assert "Another group has just these names" in client.post(path, {"names": "Avtomobil = avto"}).text
    assert "Saved: kolo = dvokolo" in client.post(path, {"names": "kolo = dvokolo"}, follow=True).text
    client.post(path, {"delete": ""})
    assert "add it anew: kolo = velo" in client.post(path, {"names": "kolo = velo"}, follow=True).text
