import gzip
import io
import json
from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st

from ingest.access import Policy
from ingest.archive.models import Collection, Document
from ingest.describe.external.jsonl_source import _source_items
from ingest.describe.external.models import Origin
from ingest.describe.external.synchroniser import SyncResult
from ingest.describe.records.models import Review
from ingest.preservation.file_removal import Removal, remove
from portal.demo.sample_pdf import leaflet_pdf
from search.studies.similar_pages import similar_to_text
from tests.topics import pages_on, text_on


def outside(*arguments, status=0):
    out, ended = io.StringIO(), 0
    try:
        call_command(
            "outside", *map(str, arguments), "--collection", "dLib", "--json", stdout=out, stderr=io.StringIO()
        )
    except SystemExit as end:
        ended = end.code
    assert ended == status, out.getvalue()
    return {name: value for name, value in json.loads(out.getvalue()).items() if value and name != "collection"}


def library(text):
    return [item.url for item in similar_to_text(text, Policy.load()).library]


def record(number, title, identifier=None):
    identifier = f"https://dlib.example/{number}" if identifier is None else identifier
    return (
        f"<record><header><identifier>oai:dlib:{number}</identifier></header><metadata>"
        '<o:dc xmlns:o="http://www.openarchives.org/OAI/2.0/oai_dc/" xmlns:dc="http://purl.org/dc/elements/1.1/">'
        f"<dc:title>{title}</dc:title><dc:date>1. 2. 1906</dc:date><dc:language>slv</dc:language>"
        f"<dc:identifier>COBISS 1</dc:identifier><dc:identifier>{identifier}</dc:identifier></o:dc></metadata></record>"
    )


def answer(inner):
    body = (
        '\n<?xml version="1.0" encoding="UTF-8"?><OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">'
        f"<responseDate>2024-05-06T23:59:00Z</responseDate>{inner}</OAI-PMH>"
    )
    return 200, {"Content-Type": "text/xml"}, body


def listed(*records, token=""):
    return answer(f"<ListRecords>{''.join(records)}<resumptionToken>{token}</resumptionToken></ListRecords>")


class Repository:
    """Gives its `answers` in turn."""

    def __init__(self, site):
        self.answers, self.asked = [], []
        self.url = site.add("/oai", self)

    def __call__(self, request):
        self.asked.append(dict(parse_qsl(urlsplit(request.path).query)))
        return self.answers.pop(0)


@pytest.fixture
def repository(site, db):
    return Repository(site)


def test_a_harvest_pages_waits_and_then_takes_only_changes(repository, archive, client):
    repository.answers = [
        listed(record(1, "Čebele\x0b in&#2; panji"), token="a b&amp;c"),
        (503, {"Retry-After": "1"}, ""),
        (503, {"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}, ""),
        listed(record(2, "Kolo ima verigo in zavoro.", "doi:10.1234/kolo"), record(3, "Lutke", "")),
    ]
    assert outside(f"{repository.url}?verb=ListRecords&metadataPrefix=marc&set=knjige") == {"added": 3}
    assert repository.asked[0] == {"verb": "ListRecords", "metadataPrefix": "oai_dc", "set": "knjige"}
    assert repository.asked[1:] == [{"verb": "ListRecords", "resumptionToken": "a b&c"}] * 3
    assert (library("čebela"), library("kolesa")) == (["https://dlib.example/1"], ["https://doi.org/10.1234/kolo"])
    assert library("zavora") == library("Kolo ima verigo in zavoro.") == ["https://doi.org/10.1234/kolo"]
    assert "verb=GetRecord" in library("lutka")[0] and archive.search("čebela").total == 0
    bees = Document.objects.get(url="https://dlib.example/1")
    assert (bees.title, bees.language, bees.outside_date) == ("Čebele in panji", "sl", datetime(1906, 2, 1, tzinfo=UTC))

    archive.add_records(*pages_on("čebele", "med.si", 1))
    shown = client.get(f"/documents/{Document.objects.get(site='med.si').id}/similar").text
    assert "Related in the library" in shown and 'href="https://dlib.example/1"' in shown
    archive.catch_up()
    assert client.get(f"/documents/{bees.id}").status_code == 200

    deleted = '<record><header status="deleted"><identifier>oai:dlib:{}</identifier></header></record>'
    repository.answers = [listed(deleted.format(1), deleted.format(9), record(2, "Gozd"), record(3, "Lutke", ""))]
    assert outside(repository.url, "--set", "knjige") == {"changed": 1, "unchanged": 1, "deleted": 1}
    assert repository.asked[-1]["from"] == "2024-05-06"
    assert (library("čebela"), library("kolesa"), library("gozdovi")) == ([], [], ["https://dlib.example/2"])
    repository.answers = [answer('<error code="noRecordsMatch"/>')]
    assert outside(repository.url, "--set", "knjige") == {}


def test_a_broken_harvest_goes_on_and_starts_again_if_its_token_has_expired(repository):
    status, headers, whole = listed(record(2, "Kolo"))
    repository.answers = [listed(record(1, "Panj"), token="next"), (status, headers, whole[:-60])]
    with pytest.raises(CommandError, match="well-formed"):
        outside(repository.url)
    repository.answers = [answer('<error code="badResumptionToken"/>'), listed(record(1, "Panj"), record(2, "Kolo"))]
    assert outside(repository.url) == {"added": 1, "unchanged": 1}
    assert repository.asked[2]["resumptionToken"] == "next" and "from" not in repository.asked[3]


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ([(200, {}, "<html><p>Dobrodošli</html>")], "base URL"),
        ([(404, {}, "")], "status 404"),
        ([(503, {"Retry-After": "86400"}, "")], "busy"),
        ([(503, {"Retry-After": "0"}, "")] * 6, "busy"),
        ([answer('<error code="cannotDisseminateFormat">No.</error>')], "cannotDisseminateFormat"),
        ([listed(token="again")] * 2, "circle"),
    ],
)
def test_a_repository_that_does_not_serve_is_explained_and_leaves_nothing(repository, answers, cause):
    repository.answers = list(answers)
    with pytest.raises(CommandError, match=cause):
        outside(repository.url)
    assert not Origin.objects.exists() and not Collection.objects.exists()


def test_a_harvest_goes_through_the_guard(repository, settings):
    settings.HRAMBA_FETCH_ALLOW = []
    with pytest.raises(CommandError):
        outside(repository.url)
    assert not repository.asked


def test_librarians_harvest_and_queue_items_for_review(repository, archive, client, reader, librarian):
    asked = {"url": repository.url, "collection": "dLib"}
    client.force_login(reader)
    assert client.post("/studies/outside", asked).status_code == 403
    assert client.post("/api/v1/outside", asked, content_type="application/json").status_code == 403
    client.force_login(librarian)
    repository.answers = [listed(record(1, text_on("čebele"))), listed(record(2, "Kolo")), listed()]
    assert client.post("/studies/outside", asked, follow=True).status_code == 200
    assert client.post("/api/v1/outside", asked, content_type="application/json").status_code == 202
    assert client.post("/studies/outside/dlib").status_code == 302
    archive.catch_up()
    assert "review queue: 2" in client.post("/studies/outside/dlib", {"review": "yes"}, follow=True).text
    assert client.post("/api/v1/outside/dlib/review").json() == {"queued": 0}
    assert Review.objects.filter(state="queued").count() == 2 and "638" in client.get("/udc/review").text
    remove(Removal.of_collection(Collection.objects.get()))
    assert not Document.objects.exists() and not Origin.objects.exists()


def test_a_folder_is_mirrored_and_one_bad_file_costs_only_itself(db, tmp_path):
    (tmp_path / "stare knjige").mkdir()
    (tmp_path / "stare knjige" / "Čebele.TXT").write_bytes(text_on("čebele").encode("cp1250"))
    (tmp_path / "kolo.pdf").write_bytes(leaflet_pdf("Kolo", "Ana", ["Kolo ima verigo in zavoro."]))
    (tmp_path / "bad.pdf").write_bytes(b"%PDF-1.4 nothing")
    (tmp_path / ".hidden.txt").write_text("skrito")
    first = outside(tmp_path, "--base-url", "https://dlib.example/files", "--review", status=1)
    assert (first["added"], first["queued"], first["errors"][0]["item"]) == (2, 2, "bad.pdf")
    assert library("čebela") == ["https://dlib.example/files/stare%20knjige/%C4%8Cebele.TXT"]
    assert library("kolesa") == ["https://dlib.example/files/kolo.pdf"]
    for name in ("bad.pdf", "kolo.pdf"):
        (tmp_path / name).unlink()
    assert outside(tmp_path) == {"unchanged": 1, "deleted": 1}
    (tmp_path / "stare knjige" / "Čebele.TXT").unlink()
    with pytest.raises(CommandError, match="no PDF"):
        outside(tmp_path)
    assert Document.objects.count() == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1250"])
def test_json_lines_are_read_however_they_were_saved(db, tmp_path, encoding):
    path = tmp_path / "items.jsonl.gz"
    lines = [
        '{"id": 1, "URL": "https://dlib.example/1", "title": "Čebele \\u0000\\ud800in čmrlji", "year": 1906}',
        "",
        "not JSON",
        '{"id": 2, "url": "javascript:alert(1)", "text": "Kolo in veriga sta že čez šest let najboljša."}',
        '{"id": 3}',
    ]
    path.write_bytes(gzip.compress("\r\n".join(lines).encode(encoding)))
    first = outside(path, status=1)
    assert (first["added"], [error["item"] for error in first["errors"]]) == (2, ["line 3", "3"])
    assert (library("čebela"), library("kolo")) == (["https://dlib.example/1"], ["urn:hramba:dlib:2"])
    path.write_text('{"id": "1", "deleted": true}')
    assert outside(path) == {"deleted": 1} and Document.objects.count() == 1


def test_a_gzip_file_that_is_cut_short_is_reported(db, tmp_path):
    path = tmp_path / "items.jsonl.gz"
    path.write_bytes(gzip.compress(b'{"title": "Panj"}\n')[:-9])
    assert "gzip" in outside(path, status=1)["errors"][0]["message"]


VALUES = st.recursive(st.none() | st.floats() | st.text(max_size=12), lambda inner: st.lists(inner, max_size=3))


@given(st.binary(max_size=20), st.dictionaries(st.sampled_from(["id", "url", "title", "lang", "date", "text"]), VALUES))
def test_any_line_is_an_item_or_a_reported_error(noise, fields):
    result = SyncResult()
    items = list(_source_items(io.BytesIO(b"{}\n" + noise + b"\n" + json.dumps(fields).encode()), result))
    assert len(items) >= 2 and all(item.identifier for item in items)


def test_items_without_an_id_that_share_a_title_are_all_kept(db, tmp_path):
    path = tmp_path / "items.jsonl"
    books = [("Prešeren", 1847), ("Prešeren", 1866), ("Jenko", 1866)]
    path.write_text("\n".join(json.dumps({"title": "Poezije", "author": name, "year": year}) for name, year in books))
    assert (outside(path), outside(path)) == ({"added": 3}, {"unchanged": 3})


def test_an_item_without_an_id_is_the_same_however_it_is_spelled(db, tmp_path):
    path = tmp_path / "items.jsonl"
    for title, date in (("Čebele in mi", "2019-12-25"), ("C\u030cEBELE in\xa0mi.", "25. 12. 2019")):
        path.write_text(json.dumps({"title": title, "date": date}))
        outside(path)
    assert Document.objects.count() == 1
