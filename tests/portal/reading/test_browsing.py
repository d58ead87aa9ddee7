from itertools import product

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from ingest.access.rules import add_rule
from ingest.describe.records.models import Review
from ingest.describe.records.sites import site_at
from ingest.summaries import recounts
from ingest.warc.urls import readable_host, resource_id
from tests import warcs


def figures(client, path="/"):
    counts = client.get(path).context["counts"]
    return counts.amount.pages, counts.amount.captures, counts.sites, counts.years


def test_an_empty_archive_says_what_to_do(archive, client):
    assert all("hramba ingest" in client.get(path).text for path in ("/", "/collections", "/sites"))


def test_totals_count_a_page_once_and_years_in_utc(archive, client):
    archive.add_records(
        warcs.response("https://a.example/", "<p>Prva</p>", time="20181231233000"),
        warcs.response("http://www.a.example/", "<p>Druga</p>", time="2020"),
        warcs.response("https://a.example/s.png", b"PNG", type="image/png"),
        warcs.response("https://čebela.example/", "<p>Med</p>", time="2020"),
    )
    assert figures(client) == figures(client, "/collections/main") == (2, 3, 2, [(2018, 1), (2019, 0), (2020, 2)])
    assert figures(client, "/sites/WWW.A.example")[:2] == (1, 2)
    assert "čebela.example" in client.get("/sites", {"q": "Čebela.example"}).text
    assert [(row["site"], row["captures"]) for row in client.get("/api/v1/sites").json()["items"]] == [
        ("a.example", 2), ("xn--ebela-gya.example", 1),
    ]  # fmt: skip


def test_closed_pages_are_in_no_list_or_count(archive, client, reader):
    archive.add("https://odprta.example/", "<p>Odprto</p>")
    closed = [
        archive.add("https://skrita.example/", "<p>Blokirano</p>"),
        archive.add("https://skrita-zasebna.example/", "<p>Zasebno</p>", owner=reader),
        archive.add("https://skrita-nova.example/", "<p>Novo</p>", collection="skrita", unpublished=True),
    ]
    assert figures(client)[0] == 2
    add_rule("domain", "skrita.example", "block", reason="Sklep")

    assert figures(client)[:3] == (1, 1, 1)
    for path in (
        "/",
        "/sites",
        "/collections",
        "/collections/main",
        "/search/advanced",
        "/api/v1/sites",
        "/api/v1/collections",
    ):
        assert "skrita" not in client.get(path).text.lower()
    for capture in closed:
        paths = (
            f"/sites/{capture.site}",
            f"/documents/{capture.document_id}",
            f"/api/v1/documents/{capture.document_id}",
        )
        assert {
            client.get(path).status_code for path in (*paths, "/collections/skrita", "/sites?collection=skrita")
        } == {404}


def test_sites_are_listed_by_name_and_found_by_any_part_of_it(archive, client):
    names = ["cesta.example", "čebela.example", "dom_a.example", "dom-a.example"]
    archive.add_records(*(warcs.response(f"https://{name}/", "<p>Stran</p>") for name in names))

    def listed(**asked):
        return [readable_host(row.site) for row in client.get("/sites", asked).context["page"]]

    assert listed(sort="name") == ["čebela.example", "cesta.example", "dom-a.example", "dom_a.example"]
    assert (listed(q="ebel"), listed(q="m_a", sort="name"), listed(q="%")) == (names[1:2], names[2:3], [])
    assert client.get("/api/v1/sites", {"containing": "\0", "offset": 3}).json()["count"] == 4


def test_a_site_that_is_being_counted_again_keeps_its_page(archive, client, monkeypatch):
    monkeypatch.setattr(recounts, "PAGES_IN_A_STEP", 1)
    paths = ("a.example/", *(f"{name}.example/forum/{number}" for name in "ab" for number in range(4)))
    archive.add_records(*(warcs.response(f"https://{path}", "<p>Stran</p>") for path in paths))
    for name in "ab":
        add_rule("prefix", f"{name}.example/forum/", "hide")
    assert all("counted again" in client.get(path).text for path in ("/", "/sites", "/sites/a.example"))
    assert client.get("/sites/b.example").status_code == 404
    recounts.finish_recounts()
    assert figures(client)[:3] == (1, 1, 1) and "counted again" not in client.get("/").text


def test_the_count_of_records_is_that_of_the_records_listed(archive, client):
    archive.add_records(*(warcs.response(f"https://a.example/{number}", "<p>Stran</p>") for number in range(4)))
    archive.add("https://b.example/", "<p>Druga</p>", collection="druga")
    add_rule("url", "https://a.example/3", "hide")
    site_at("b.example")
    Review.objects.create(resource_id=resource_id("https://a.example/0"), state=Review.State.APPROVED)
    for state, collection, kind in product(("all", "draft", "approved"), ("", "Druga"), ("", "page", "site")):
        answer = client.get("/api/v1/records", {"state": state, "collection": collection, "kind": kind}).json()
        assert answer["count"] == len(answer["items"])
    assert client.get("/api/v1/records").json()["count"] == 5


def test_a_librarian_describes_and_releases_a_collection(archive, client, librarian):
    archive.add("https://a.example/", "<p>Kandidati</p>", collection="volitve", unpublished=True)
    staff = Client()
    staff.force_login(librarian)
    staff.post(
        "/collections/volitve/edit", {"title": "Volitve 2022", "description": "Strani strank.", "language": "sl"}
    )
    assert "Release it to the public" in staff.get("/collections/volitve").text
    assert client.post("/collections/volitve/edit", {"published": "yes"}).url.startswith("/sign-in")

    staff.post("/collections/volitve/edit", {"published": "yes"})

    assert "Strani strank." in client.get("/collections/volitve").text
    assert client.get("/search?q=kandidat&within=collection:volitve", follow=True).context["results"].total == 1
    assert staff.patch("/api/v1/collections/volitve", {"published": False}, "application/json").status_code == 200
    assert client.get("/collections/volitve").status_code == 404


def test_a_document_shows_its_record_text_and_open_versions(archive, client):
    head = '<title>Vreme</title><meta name="author" content="Ana Kovač">'
    old, new, hidden = (
        archive.add("https://a.example/", f"{head}<p>{text} &lt;i&gt;</p>", time=year)
        for text, year in (("Sončno", "2018"), ("Oblačno", "2019"), ("Deževno", "2020"))
    )
    add_rule("capture", hidden.id, "hide")
    page = client.get(f"/documents/{old.document_id}").text
    assert (
        "Ana Kovač" in page and "<p>Sončno &lt;i&gt;</p>" in page and "/web/20180101000000/https://a.example/" in page
    )
    whole = client.get(f"/api/v1/documents/{old.document_id}").json()
    assert [version["document_id"] for version in whole["versions"]] == [new.document_id, old.document_id]
    assert (whole["title"], whole["text"]) == ("Vreme", "Sončno <i>")


def test_lists_ask_no_more_queries_for_more_rows(archive, client, administrator, django_user_model):
    client.force_login(administrator)
    paths = (
        "/", "/search?q=stran", "/sites", "/collections", "/collections/c0", "/rules", "/rules/log", "/reports",
        "/users", "/survey", "/survey/c0", "/survey/c0/links", "/api/v1/sites", "/api/v1/collections",
    )  # fmt: skip

    def queries_with(numbers):
        for n in numbers:
            body = f'<p>Stran {n}</p><a href="https://s0.example/">x</a>'
            capture = archive.add(f"https://s{n}.example/", body, collection=f"c{n % 2 * n}")
            add_rule("url", f"https://x.example/{n}", "hide")
            client.post(f"/report/{capture.id}", {"kind": "other", "message": "x"})
            django_user_model.objects.create_user(f"u{n}")
        counts = {}
        for path in paths:
            assert client.get(path).status_code == 200
            with CaptureQueriesContext(connection) as queries:
                client.get(path)
            counts[path] = len(queries)
        return counts

    assert queries_with(range(3)) == queries_with(range(3, 7))
