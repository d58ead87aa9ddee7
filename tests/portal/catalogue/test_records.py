import csv
import io

import pymarc
import pytest
import rdflib
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from ingest.access.rules import add_rule
from ingest.describe.records.sites import site_at
from ingest.warc.urls import resource_id
from perma.models import Link
from tests import warcs

URL = "https://a.example/čebele"
PATH = f"/records/{resource_id(URL)}"


@pytest.fixture
def capture(archive, settings):
    settings.HRAMBA_BASE_URL = "https://arhiv.si"
    return archive.add(URL, "<title>=Čebele &lt;b&gt; in med</title><p>Besedilo.", time="20200102030405")


def exported(client, name, **choice):
    return client.get(reverse("export-records"), {"format": name} | choice).getvalue()


@pytest.mark.parametrize(
    ("accept", "syntax"),
    [("text/turtle", "turtle"), ("text/html;q=0.5, application/rdf+xml", "xml"), ("application/ld+json", "json-ld")],
)
def test_a_records_address_answers_in_rdf(client, capture, accept, syntax):
    response = client.get(PATH, headers={"Accept": accept})
    graph = rdflib.Graph().parse(data=response.content, format=syntax)
    assert str(graph.value(rdflib.URIRef("https://a.example/%C4%8Debele"), rdflib.DC.title)) == "=Čebele <b> in med"
    assert "Accept" in response["Vary"]


def test_a_browser_gets_the_page_and_a_strange_type_a_refusal(client, capture):
    assert "<h1>=Čebele &lt;b&gt; in med</h1>" in client.get(PATH, headers={"Accept": "*/*"}).text
    assert client.get(PATH, headers={"Accept": "image/png"}).status_code == 406
    assert client.get(PATH, {"format": "mods"}).status_code == 400


def test_a_blocked_record_is_nowhere(client, capture):
    site = site_at("a.example")
    add_rule(scope="url", target=URL, effect="block", reason="Odredba")
    assert client.get(PATH).status_code == client.get(f"/records/{site.resource_id}").status_code == 404
    assert b"a.example" not in exported(client, "csv")
    assert client.get("/api/v1/records").json() == {"items": [], "count": 0}


def test_a_spreadsheet_keeps_a_formula_as_text(client, capture):
    [row] = csv.DictReader(io.StringIO(exported(client, "csv").decode("utf-8-sig")))
    assert (row["title"], row["state"]) == ("'=Čebele <b> in med", "draft")
    assert exported(client, "csv", state="approved").count(b"\n") == 1


def test_marc_points_at_the_permanent_link_or_the_sites_timeline(client, capture, reader):
    def copy(kind):
        [record] = pymarc.MARCReader(exported(client, "marc21", kind=kind))
        return record["856"]["u"]

    site_at("a.example")
    assert "/web/20200102030405/https://a.example/" in copy("page")
    assert copy("site").endswith("/web/*/http://a.example/")
    Link.objects.create(code="AAAA-AAAA", state="done", capture_id=capture.id, private=True, author=reader)
    Link.objects.create(code="7K3M-Q9XA", state="done", capture_id=capture.id)
    assert copy("page").endswith("/p/7K3M-Q9XA")


def test_an_export_makes_no_query_for_a_record(client, archive, capture):
    def queries():
        with CaptureQueriesContext(connection) as made:
            exported(client, "ntriples")
            client.get("/api/v1/records")
        return len(made)

    few = queries()
    archive.add_records(*(warcs.response(f"https://b.example/{number}", "<title>Stran</title>") for number in range(9)))
    assert queries() == few


def test_an_unknown_collection_is_refused_not_exported_empty(client, capture):
    assert client.get(reverse("export-records"), {"collection": "nobena"}).status_code == 400


@pytest.mark.parametrize("name", ["folder", "file/records.csv"])
def test_an_output_that_cannot_be_written_gets_a_message(db, tmp_path, name):
    (tmp_path / "folder").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(CommandError, match="cannot be written"):
        call_command("records", output=tmp_path / name)
