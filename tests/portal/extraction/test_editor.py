import pytest
from django.contrib.sessions.models import Session
from django.core.files.uploadedfile import SimpleUploadedFile

from ingest.describe.extraction import saved_templates
from ingest.describe.extraction.mappings import mappings_in_force, paths_of
from ingest.describe.extraction.models import SavedTemplate, StoredExtraction
from ingest.describe.records.record_values import record_of
from ingest.metadata.mappings import DEFAULT_MAPPINGS
from ingest.metadata.statements import Element, values_of
from tests.browsers import Tab, browser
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
    assert ("//i&lt;" in warned.text, "//u&lt;" in warned.text) == (True, True)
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


def test_a_half_filled_statement_is_kept_by_a_preview_and_added_by_a_save(librarian):
    tab = Tab(browser(librarian), "/templates/new", "source")
    tab.send(source=BYLINE, property="dc:title", preview="")
    assert tab.send(save="").response.status_code == 400
    assert (tab.values["source"], tab.values["property"]) == ([BYLINE], ["dc:title"])
    tab.send(path="h1.naslov", save="")
    assert "h1.naslov" in SavedTemplate.objects.get().source


def test_the_text_outlives_the_removal_of_its_template(librarian):
    saved_templates.save_templates([BYLINE])
    tab, mine = Tab(browser(librarian), "/templates/saved/dnevnik", "source"), BYLINE.replace("//i", "//u")
    saved_templates.remove_template("dnevnik")
    assert "renamed or removed" in tab.send(source=mine, save="").text
    tab.send(save="")
    assert SavedTemplate.objects.get().source == mine


def test_the_text_outlives_a_sign_in_that_expires_before_a_preview(librarian):
    tab = Tab(browser(librarian), "/templates/new", "source")
    Session.objects.all().delete()
    tab.send(source=BYLINE, preview="").field = "kept:source"
    assert tab.values["kept:source"] == [BYLINE]


def test_a_renamed_template_takes_its_heirs_and_values_along(archive, librarian):
    archive.add(URL, "<i>zavod sivka</i>")
    saved_templates.save_templates([BYLINE, template(name="priloga", extends="dnevnik", match="priloga.example")])
    archive.catch_up()
    tab = Tab(browser(librarian), "/templates/saved/dnevnik", "source")
    assert "already called" in tab.send(source=BYLINE.replace('"dnevnik"', '"priloga"'), save="").text
    assert "is now called “novice”" in tab.send(source=BYLINE.replace('"dnevnik"', '"novice"'), save="").text
    assert {name: saved.extends for name, saved in saved_templates.saved_templates().items()} == {
        "novice": "",
        "priloga": "novice",
    }
    assert StoredExtraction.objects.get().template == "novice"


def test_a_template_that_was_saved_again_is_not_removed_unseen(librarian):
    saved_templates.save_templates([BYLINE])
    tab = Tab(browser(librarian), "/templates/saved/dnevnik")
    saved_templates.save_templates([BYLINE.replace("//i", "//u")])
    [removal] = [form for form in tab.page.forms if form.get("action", "").endswith("/remove")]
    assert "not removed" in tab.client.post(removal.action, dict(removal.form_values()), follow=True).text
    assert SavedTemplate.objects.exists()


def test_an_import_shows_both_texts_before_it_replaces_one(librarian):
    saved_templates.save_templates([BYLINE], by="Ana")
    tab, mine = Tab(browser(librarian), "/templates", "files"), BYLINE.replace("//i", "//u")
    tab.send(files=[SimpleUploadedFile("a.xml", mine.encode()), SimpleUploadedFile("b.xml", prices().encode())])
    assert all(text in tab.text for text in ("dnevnik (Ana)", "//i<", "//u<"))
    assert SavedTemplate.objects.get().source == BYLINE
    saved_templates.save_templates([BYLINE.replace("//i", "//b")], by="Bor")
    tab.field = "replace"
    assert "dnevnik (Bor)" in tab.send().text
    tab.send()
    assert dict(SavedTemplate.objects.values_list("name", "source")) == {"dnevnik": mine, "cene": prices()}


def test_a_program_replaces_a_colleagues_template_only_by_its_revision(staff):
    def post(path, **more):
        body = {"source": BYLINE.replace("//i", path), **more}
        return staff.post("/api/v1/templates", body, content_type="application/json").status_code

    saved_templates.save_templates([BYLINE], by="Ana")
    assert [post("//u"), post("//u", revision=1), post("//b"), post("//p", revision=2)] == [409, 202, 202, 409]


def mapped(element):
    return paths_of(mappings_in_force(), "schema", element)


def test_two_librarians_mappings_merge_and_a_conflict_shows_both(librarian, administrator):
    first, second, third = (
        Tab(browser(user), "/templates/mappings", "title") for user in (librarian, administrator, librarian)
    )
    first.send(creator="producer")
    second.send(contributor="producer")
    assert (mapped("creator"), mapped("contributor")) == ("producer", "producer")
    assert "became “producer”" in third.send(creator="director").text
    assert (third.values["creator"], mapped("creator")) == (["director"], "producer")
    third.send()
    assert (mapped("creator"), mapped("contributor")) == ("director", "producer")


def test_programs_mappings_merge_by_revision_and_keep_every_row(staff):
    seen = staff.get("/api/v1/mappings")

    def put(path, *elements):
        rows = seen.json() + [{"vocabulary": "schema", "path": path, "element": element} for element in elements]
        return staff.put(f"/api/v1/mappings?revision={seen['Hramba-Revision']}", rows, content_type="application/json")

    put("genre", "type", "format", "format")
    put("citation", "relation")
    conflict = put("kind", "type")
    assert (conflict.status_code, "“genre” meanwhile, and yours is “kind”" in conflict.json()["detail"]) == (409, True)
    assert (mapped("type"), mapped("format"), mapped("relation")) == ("genre", "genre genre", "citation")
