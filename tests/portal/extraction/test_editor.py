import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from ingest.describe.extraction import saved_templates
from ingest.describe.extraction.mappings import mappings_in_force
from ingest.describe.extraction.models import SavedTemplate
from ingest.describe.records.record_values import record_of
from ingest.metadata.mappings import DEFAULT_MAPPINGS
from ingest.metadata.statements import Element, values_of
from tests.ingest.describe.extraction.sample_templates import URL, prices, statement, template

BYLINE = template(statement("dc:creator", "//i"))


@pytest.fixture
def staff(client, librarian):
    client.force_login(librarian)
    return client


def test_only_librarians_work_on_templates(client, reader):
    saved_templates.save_templates([BYLINE])
    paths = [
        "",
        "/new",
        "/preview",
        "/import",
        "/mappings",
        "/schedules",
        "/proxy",
        "/saved/dnevnik",
        "/saved/dnevnik/remove",
    ]
    assert {client.post(f"/templates{path}").status_code for path in paths} == {302}
    client.force_login(reader)
    assert {client.post(f"/templates{path}").status_code for path in paths} == {403}
    assert {client.get(f"/api/v1/{path}").status_code for path in ("templates", "mappings", "schedules")} == {403}


def test_a_template_is_built_previewed_and_saved_without_javascript(archive, staff):
    capture = archive.add(URL, "<h1>&lt;b&gt;Čebele</h1><i>zavod sivka</i>")
    started = staff.get("/templates/new", {"site": "www.dnevnik.example/novice"})
    assert "&lt;b&gt;Čebele" in started.text
    added = {"property": "dc:creator", "format": "general_html", "path": "//i[1 < 2]", "add": ""}
    grown = staff.post("/templates/new", {"source": started.context["form"]["source"].value(), **added})
    assert "zavod sivka" in grown.text
    saved = staff.post("/templates/new", {"source": grown.context["form"]["source"].value(), "save": ""}, follow=True)
    assert "<progress" in saved.text
    archive.catch_up()
    assert values_of(record_of(capture.document), Element.CREATOR) == ["zavod sivka"]
    assert "Values of 1 page" in staff.get("/templates").text


def test_a_refused_template_stays_in_the_editor(staff):
    reply = staff.post("/templates/new", {"source": template(statement("dc:title", "//h1[")), "save": ""})
    assert (reply.status_code, "not a valid XPath" in reply.text, "//h1[&lt;/dxl:value" in reply.text) == (
        400,
        True,
        True,
    )
    assert not SavedTemplate.objects.exists()


def test_a_second_librarian_is_warned_before_replacing_the_firsts_work(staff):
    saved_templates.save_templates([BYLINE])
    saved_templates.save_templates([BYLINE], by="Ana")
    mine = {"source": BYLINE.replace("//i", "//u"), "save": ""}
    assert "already called" in staff.post("/templates/new", mine).text
    warned = staff.post("/templates/saved/dnevnik", mine | {"revision": 1})
    assert "Ana saved this template" in warned.text
    staff.post("/templates/saved/dnevnik", mine | {"revision": warned.context["form"]["revision"].value()})
    assert "//u" in SavedTemplate.objects.get().source


def test_templates_are_imported_exported_and_removed(staff):
    files = [SimpleUploadedFile("a.xml", BYLINE.encode("utf-16")), SimpleUploadedFile("b.xml", prices().encode())]
    assert "Imported: dnevnik, cene" in staff.post("/templates/import", {"files": files}, follow=True).text
    assert b"".join(staff.get("/templates/saved/dnevnik/export")).decode() == BYLINE
    refused = staff.post("/templates/import", {"files": SimpleUploadedFile("slika.png", b"\x89PNG\0")}, follow=True)
    assert "Nothing was imported. slika.png" in refused.text
    staff.post("/templates/saved/cene/remove")
    assert staff.get("/templates/saved/cene").status_code == 404


def test_one_vocabularys_mappings_are_edited_and_reset(staff):
    staff.post("/templates/mappings/open-graph", {"creator": "OG:Writer, article:author"})
    edited = [mapping.path for mapping in mappings_in_force() if mapping.vocabulary == "open-graph"]
    assert edited == ["og:writer", "article:author"]
    assert staff.post("/templates/mappings/schema", {"title": "<b>"}).status_code == 400
    staff.post("/templates/mappings/open-graph", {"reset": ""})
    assert mappings_in_force() == DEFAULT_MAPPINGS


def test_the_api_previews_saves_and_removes(archive, staff):
    archive.add(URL, "<i>zavod sivka</i>")
    sent = {"data": {"source": BYLINE}, "content_type": "application/json"}
    assert staff.post("/api/v1/template-preview", **sent).json()[0]["values"][0]["text"] == "zavod sivka"
    assert staff.post("/api/v1/templates", **sent).status_code == 202
    archive.catch_up()
    assert staff.get("/api/v1/tracked/dnevnik").json()["rows"][0]["values"] == {"creator": ["zavod sivka"]}
    assert staff.delete("/api/v1/templates/dnevnik").status_code == 202
    assert staff.get("/api/v1/templates").json()["count"] == 0
    same = staff.get("/api/v1/mappings").json()
    assert staff.put("/api/v1/mappings", same, content_type="application/json").json() == {"job": None}
