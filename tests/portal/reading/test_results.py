import csv
import io
import json

import pytest

from ingest.access.rules import add_rule
from tests import warcs


@pytest.fixture
def pages(archive):
    archive.add_records(
        *(
            warcs.response(
                f"https://{'gledalisce' if n % 5 else 'lutke'}.example/{n}",
                f"<title>=Predstava {n} &lt;b&gt;</title><p>{'Igra. ' * n}V gledališču so nastopili lutkarji.</p>",
                time=str(2018 + n % 2),
            )
            for n in range(25)
        )
    )


def urls(response):
    return [hit.url for hit in response.context["results"].hits]


def test_results_mark_the_form_that_matched_and_keep_markup_as_text(pages, client):
    page = client.get("/search", {"q": 'gledalisca OR "<script>"'}).text
    assert "<mark>gledališču</mark>" in page and "25 pages" in page
    assert "<b>" not in page and "<script>" not in page


def test_a_facet_narrows_and_its_chip_widens_again(pages, client):
    facets = {str(label): first for label, first, _more in client.get("/search?q=lutkar&sort=oldest").context["facets"]}
    narrow = client.get(facets["Site"][1].link)
    assert (
        (narrow.context["results"].total, narrow.context["sort"])
        == (facets["Site"][1].count, "oldest")
        == (5, "oldest")
    )
    assert [choice.link for choice in narrow.context["chosen"]] == ["/search?q=lutkar&sort=oldest"]


@pytest.mark.parametrize("sort", ["relevance", "oldest"])
def test_exports_have_the_pages_of_the_screen_in_its_order(pages, client, sort):
    asked = {"q": "gledališče", "sort": sort}
    screen = [url for number in (1, 2, 3) for url in urls(client.get("/search", asked | {"page": number}))]
    rows = list(csv.DictReader(io.StringIO(client.get("/search/export.csv", asked).getvalue().decode("utf-8-sig"))))
    lines = client.get("/search/export.jsonl", asked).getvalue().splitlines()
    assert screen == [row["url"] for row in rows] == [json.loads(line)["url"] for line in lines]
    assert len(set(screen)) == 25 and rows[0]["title"].startswith("'=")


@pytest.mark.parametrize(("page", "hits"), [("99", 5), ("x", 10), ("9" * 5000, 5)])
def test_a_page_number_out_of_range_shows_the_nearest_page(pages, client, page, hits):
    assert len(urls(client.get("/search", {"q": "gledališče", "page": page}))) == hits


def test_a_bad_query_is_explained_beside_the_box_and_in_exports(pages, client):
    query = {"q": "lutkar from:31.2.2019"}
    page = client.get("/search", query)
    assert page.status_code == 400 and 'value="lutkar from:31.2.2019"' in page.text and 'role="alert"' in page.text
    assert [client.get(path, query).status_code for path in ("/search/export.csv", "/api/v1/search")] == [400, 400]


def test_a_misspelled_word_gets_a_suggestion(pages, client):
    assert 'href="?q=nastopili"' in client.get("/search?q=nastopli").text


def test_a_pasted_address_leads_to_its_captures(pages, client):
    assert client.get("/search", {"q": " https://Lutke.example/5 "}).url == "/web/*/https://lutke.example/5"
    assert 'href="/web/*/http://lutke.example/5"' in client.get("/search", {"q": "lutke.example/5"}).text
    assert "does not hold this address" in client.get("/search", {"q": "https://lutke.example/ni"}).text


def test_the_advanced_form_writes_a_query(pages, client):
    fields = {"all_words": "lutkar", "without": "opera", "site": "lutke.example", "start": "1. 1. 2019", "type": "html"}
    results = client.get("/search/advanced", fields, follow=True)
    assert sorted(urls(results)) == ["https://lutke.example/15", "https://lutke.example/5"]
    assert "at least one field" in client.get("/search/advanced", {"all_words": " "}).text


def test_a_reading_room_page_is_listed_outside_but_read_only_inside(archive, client):
    capture = archive.add(
        "https://a.example/", f"<title>Jabolka</title><p>{'Sadje zori. ' * 60}</p><p>Tajni recept.</p>"
    )
    add_rule("domain", "a.example", "on_site", networks="192.0.2.0/24")
    for path in ("/search?q=jabolka", f"/documents/{capture.document_id}", f"/api/v1/documents/{capture.document_id}"):
        outside = client.get(path).text
        assert "Jabolka" in outside and "Tajni" not in outside and "/web/2020" not in outside
    assert "Tajni" in client.get(f"/documents/{capture.document_id}", REMOTE_ADDR="192.0.2.9").text


def test_the_api_gives_what_the_command_gives(pages, archive, client):
    expected = json.loads(json.dumps(archive.search("gledalisce", limit=3).as_json()))
    assert client.get("/api/v1/search?q=gledalisce&limit=3").json() == expected
