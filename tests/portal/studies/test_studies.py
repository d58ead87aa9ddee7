import csv
import io
import json

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from ingest.access.rules import add_rule
from ingest.archive.models import Capture, Document
from ingest.jobs.models import Job
from ingest.pipeline.ownership import set_owner
from tests import warcs
from tests.topics import page, pages_on, text_on

# For each study: its address, its command, and something that its result holds.
STUDIES = [
    ("terms?q=site:med.si", ["terms", "site:med.si"], "čebela"),
    ("contexts?word=cebela", ["contexts", "cebela"], "čebela"),
    ("compare?a=site:med.si&b=site:kolo.si", ["compare", "site:med.si", "site:kolo.si"], "kolo"),
    ("trends?words=čebela,kolo", ["trends", "čebela,kolo"], "2020"),
    ("clusters?clusters=2", ["cluster", "", "--clusters", "2"], "čebela"),
    ("sites?q=", ["sitetable", ""], "panj.si"),
    ("changes?url=med.si/0", ["changes", "med.si/0"], "lanski"),
]
MARKUP = '=1+1 <script>alert("x")</script>'


@pytest.fixture
def held(archive):
    older = page("https://med.si/0", f"{text_on('čebele')} lanski", time="2001")
    marked = warcs.response("https://panj.si/x", f"<title>{MARKUP}</title><p>{text_on('čebele', 9)}</p>", time="2020")
    archive.add_records(older, marked, *pages_on("čebele", "med.si", 5), *pages_on("kolesa", "kolo.si", 5))
    return Document.objects.get(url="https://med.si/1")


def command(*arguments):
    call_command(*arguments, stdout=(out := io.StringIO()))
    return out.getvalue()


def rows_of(response):
    return list(csv.reader(io.StringIO(b"".join(response.streaming_content).decode("utf-8-sig"))))


def test_page_csv_api_and_command_of_each_study_agree(held, client):
    for address, arguments, expected in STUDIES:
        name, _, query = address.partition("?")
        assert client.get(f"/studies/{name}").status_code == 200
        shown = client.get(f"/studies/{address}")
        assert shown.status_code == 200 and expected in shown.text and "<script>alert" not in shown.text, address
        assert client.get(f"/api/v1/studies/{address}").json() == json.loads(command(*arguments, "--json"))
        table = rows_of(client.get(f"/studies/{name}.csv?{query}"))
        assert table == list(csv.reader(io.StringIO(command(*arguments, "--format", "csv")))) and expected in str(table)
        assert expected in command(*arguments)


def test_similar_pages_are_the_same_everywhere_and_titles_stay_text(held, client):
    found = json.loads(command("similar", held.url, "--json"))
    assert found == client.get("/api/v1/similar", {"url": held.url}).json()
    assert found == client.get(f"/api/v1/documents/{held.id}/similar").json()
    assert {"url", "timestamp", "title", "snippet", "score"} <= set(found["hits"][0])
    table = rows_of(client.get(f"/documents/{held.id}/similar.csv"))
    assert [row[1] for row in table[1:]] == [hit["url"] for hit in found["hits"]]
    assert any(row[3].startswith("'=1+1") for row in table)
    shown = client.get(f"/documents/{held.id}/similar").text
    assert "=1+1" in shown and "<script>alert" not in shown and "panj.si/x" in command("similar", held.url)
    add_rule("url", held.url, "record_only")
    assert client.get(f"/documents/{held.id}/similar").status_code == 404


def test_a_pasted_text_has_an_address_to_share(held, client):
    asked = {"text": "Kolesa in zavore."}
    shown = client.post("/studies/similar", asked)
    assert "kolo.si" in shown.text and "kolo.si" in client.get(shown.context["link"]).text
    first = client.post("/api/v1/similar", asked, content_type="application/json").json()["hits"][0]
    assert rows_of(client.post("/studies/similar.csv", asked))[1][1] == first["url"]


def test_a_site_shows_its_related_sites(held, client):
    assert "/sites/panj.si" in client.get("/sites/med.si").text
    assert "/sites/panj.si" in client.get("/sites/med.si/related").text
    assert client.get("/api/v1/sites/www.med.si/related").json() == json.loads(command("related", "med.si", "--json"))
    assert rows_of(client.get("/sites/med.si/related.csv"))[1][0] == "panj.si"
    assert "/studies/sites?q=collection%3Amain" in client.get("/collections/main").text


def test_a_theme_has_a_suggested_class(held):
    clusters = json.loads(command("cluster", "", "--clusters", "2", "--json"))["clusters"]
    assert clusters[0]["udc"]["notation"].startswith("638")


def test_a_long_study_waits_for_its_job_and_never_shows_what_was_closed_since(
    held, archive, client, reader, monkeypatch
):
    archive.catch_up()
    at_once = [client.get(f"/api/v1/studies/{address}").json() for address, _, _ in STUDIES[:5]]
    monkeypatch.setattr("portal.studies.jobs.CPU_SECONDS_IN_A_REQUEST", -1)
    address = "/studies/terms?q=site:med.si"
    waiting = client.get(address)
    assert (waiting.status_code, waiting["Refresh"]) == (202, "2") and "<progress" in waiting.text
    assert client.get(f"/api/v1{address}").json() == {"state": "waiting", "percent": 0}
    assert Job.objects.filter(kind="study").count() == 1
    for path, _, _ in STUDIES[:5]:
        client.get(f"/api/v1/studies/{path}")
    archive.catch_up()
    assert [client.get(f"/api/v1/studies/{path}").json() for path, _, _ in STUDIES[:5]] == at_once
    set_owner(Capture.objects.filter(document=held).values_list("id", flat=True), reader.id)
    assert client.get(address).status_code == 202
    archive.catch_up()
    assert client.get(f"/api/v1{address}").json()["documents"] == 4
    client.force_login(reader)
    assert client.get(address).status_code == 202
    archive.catch_up()
    assert client.get(f"/api/v1{address}").json()["documents"] == 5


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("terms?q=from:31.2.2019", "31.2.2019"),
        ("terms?q=&limit=99999999999", "10000"),
        ("clusters?clusters=0", "1"),
        ("contexts?word=dve+besedi", "one word"),
        ("trends?words=a,b,c,d,e,f", "one to 5"),
        ("changes?url=javascript:x", "http"),
        ("changes?url=nikjer.si", "no readable text"),
    ],
)
def test_a_bad_request_is_told_its_cause(db, client, address, cause):
    shown, answered = client.get(f"/studies/{address}"), client.get(f"/api/v1/studies/{address}")
    assert (shown.status_code, answered.status_code) == (400, 400)
    assert cause in shown.text and "<form" in shown.text and cause in answered.json()["detail"]


def test_an_empty_archive_has_empty_studies(db, client):
    for address, _, _ in STUDIES[:6]:
        assert client.get(f"/studies/{address}").status_code == 200
    assert json.loads(command("cluster", "", "--json"))["clusters"] == []
    with pytest.raises(CommandError, match="no readable text"):
        command("similar", "a.si")


def test_queries_do_not_grow_with_the_pages(held, archive, client):
    def counts():
        for address in (f"/documents/{held.id}/similar", "/sites/med.si/related", "/studies/sites?q="):
            client.get(address)
            with CaptureQueriesContext(connection) as queries:
                client.get(address)
            yield len(queries)

    archive.add_records(*pages_on("čebele", "site10.si", 1, 10))
    few = list(counts())
    archive.add_records(*pages_on("čebele", "site10.si", 10, 11))
    assert list(counts()) == few


@pytest.mark.parametrize("study", ["terms?q=", "contexts?word=cebela&q=", "trends?words=čebela&q="])
def test_a_host_typed_alone_is_its_whole_site(held, client, study):
    meant = rows_of(client.get(f"/studies/{study.replace('?', '.csv?')}site:med.si"))
    assert len(meant) > 1 and rows_of(client.get(f"/studies/{study.replace('?', '.csv?')}www.Med.si")) == meant
