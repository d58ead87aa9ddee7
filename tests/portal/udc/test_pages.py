import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from lxml import html as markup

from classify.models import Decision, Example
from classify.udc import quality
from ingest.access.rules import add_rule
from ingest.describe.records.models import Review
from ingest.metadata.statements import from_json
from tests.browsers import Tab, browser
from tests.subjects import BEES, NONSENSE, THEATRE, html


@pytest.fixture
def staff(client, librarian):
    client.force_login(librarian)
    return client


@pytest.fixture
def queued(archive):
    def add(url, title, text, **options):
        resource = archive.add(url, html(title, text), **options).document.resource
        Review.objects.create(resource=resource, state=Review.State.QUEUED)
        return resource

    return add


def texts(response, selector):
    return [
        " ".join(element.text_content().split()) for element in markup.fromstring(response.text).cssselect(selector)
    ]


def decide(client, resource, **fields):
    return client.post(f"/udc/review/{resource.id}", fields, headers={"X-Part": "panel"})


def test_the_tree_counts_approved_and_suggested_pages_that_the_reader_may_see(archive, queued, staff):
    pages = [queued(f"https://{name}.example/", "Čebele", f"{BEES} {name}") for name in ("ena", "dve", "tri")]
    decide(staff, pages[0], accept="638.1")
    add_rule(scope="domain", target="tri.example", effect="block", reason="A court order")
    archive.catch_up()
    staff.logout()
    assert "638.1 Beekeeping 1 1" in texts(staff.get("/udc/63"), "tbody tr")
    assert texts(staff.get("/udc", {"q": "cebele"}), "tbody tr") == ["638.1 Beekeeping 1 1"]
    assert texts(staff.get("/udc/638.14"), "h1") == ["638.14 Beekeeping"]
    assert staff.get("/udc/4").status_code == 404


def test_only_librarians_decide(client, reader, queued):
    resource = queued("https://a.example/", "Čebele", BEES)
    client.force_login(reader)
    for path in (f"/udc/review/{resource.id}", "/udc/review/accept", "/udc/train", "/udc/suggest"):
        assert client.post(path, {"accept": "638.1", "least": 1}).status_code == 403
    assert client.get(f"/api/v1/udc/resources/{resource.id}").status_code == 403
    assert not Decision.objects.exists()


def test_somebody_elses_private_page_is_neither_listed_nor_open_to_decisions(staff, reader, queued):
    resource = queued("https://a.example/", "Čebele", BEES, owner=reader)
    assert "a.example" not in staff.get("/udc/review").text
    assert decide(staff, resource, assign="63").status_code == 404


def test_a_similar_record_is_shown_only_while_the_librarian_may_see_it(staff, queued):
    first, second = queued("https://a.example/", "Zorbax", NONSENSE), queued("https://b.example/", "Frunda", NONSENSE)
    decide(staff, first, assign="398")
    assert texts(decide(staff, second, assign="("), "#udc-suggested details li") == ["Zorbax 398"]
    add_rule(scope="domain", target="a.example", effect="block", reason="A court order")
    assert texts(decide(staff, second, assign="("), "#udc-suggested details li") == []


def test_a_mistyped_notation_is_explained_and_kept_for_mending(staff, queued):
    response = decide(staff, queued("https://a.example/", "Čebele", BEES), assign='63"><b>')
    assert texts(response, ".notice.error")[0].startswith("Position 3")
    assert markup.fromstring(response.text).get_element_by_id("udc-typed").value == '63"><b>'


def test_without_scripts_a_decision_leads_back_but_never_to_another_site(staff, queued):
    path = f"/udc/review/{queued('https://a.example/', 'Čebele', BEES).id}"
    assert staff.post(path, {"assign": "63", "next": "/udc/63"}).url == "/udc/63"
    assert staff.post(path, {"assign": "79", "next": "//elsewhere.example/"}).url == "/udc/review"


def test_the_queue_is_ordered_by_doubt_or_confidence_and_accepted_above_a_score(staff, queued):
    queued("https://a.example/", "Čebele", BEES)
    queued("https://b.example/", "Oboje", f"{BEES} {THEATRE}")
    queued("https://c.example/", "Zorbax", NONSENSE)
    assert texts(staff.get("/udc/review"), ".udc-list a") == ["Zorbax", "Oboje", "Čebele"]
    assert texts(staff.get("/udc/review?order=confidence"), ".udc-list a") == ["Čebele", "Oboje", "Zorbax"]
    after = Tab(staff, "/udc/review?least=70", "counted").post()
    assert texts(after, ".udc-list a") == ["Zorbax", "Oboje"]
    assert list(Decision.objects.values_list("notation", "in_bulk")) == [("638.1", True)]


def test_the_queue_asks_no_more_queries_for_more_rows(staff, queued):
    counts = []
    for rows in (range(1), range(1, 5)):
        for number in rows:
            queued(f"https://a.example/{number}", f"Čebele {number}", BEES)
        with CaptureQueriesContext(connection) as queries:
            staff.get("/udc/review")
        counts.append(len(queries))
    assert counts[1] <= counts[0]


def test_quality_is_shown_over_time_and_by_class(staff, queued):
    decide(staff, queued("https://a.example/", "Čebele", BEES), accept="638.1")
    decide(staff, queued("https://b.example/", "Oder", THEATRE), reject="792")
    response = staff.get("/udc/quality")
    assert texts(response, ".udc-table b, .udc-table td") == ["63", "1", "100 %", "79", "1", "0 %"]
    assert "50" in texts(response, ".chart table")[0]


def test_training_from_the_page_is_a_job_that_says_what_it_lacks(archive, staff):
    job_page = staff.post("/udc/train").url
    archive.catch_up()
    assert "at least 10 classed records" in staff.get(job_page).text


def test_a_pasted_text_gets_a_record_and_classes(staff):
    response = staff.post("/udc/suggest", {"text": f"Čebele <b>pozimi</b>\n{BEES}"})
    assert texts(response, ".udc-list .udc-class b")[0] == "638.1"
    assert texts(response, ".facts dd")[0] == "Čebele <b>pozimi</b>"


def test_an_uploaded_publication_gets_a_record_and_classes(staff):
    paragraphs = "".join(f"<w:p><w:r><w:t>{line}</w:t></w:r></w:p>" for line in ("Jesen na odru", THEATRE))
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(docx := io.BytesIO(), "w") as package:
        package.writestr(
            "word/document.xml", f'<w:document xmlns:w="{space}"><w:body>{paragraphs}</w:body></w:document>'
        )
    response = staff.post("/udc/suggest", {"file": SimpleUploadedFile("vabilo.docx", docx.getvalue())})
    assert texts(response, ".udc-list .udc-class b")[0] == "792"
    assert texts(response, ".facts dd")[0] == "Jesen na odru"


@pytest.mark.parametrize("body", [b"", b"\x89PNG\r\n\x1a\n", b"%PDF-1.7 cut short"])
def test_a_file_without_text_gets_a_message(staff, body):
    response = staff.post("/udc/suggest", {"file": SimpleUploadedFile("x.pdf", body)})
    assert response.status_code == 400
    assert texts(response, ".errorlist, .notice.error")


def test_the_api_parses_finds_suggests_and_decides(staff, queued):
    def post(path, **body):
        return staff.post(f"/api/v1/udc/{path}", body, content_type="application/json").json()

    parts = staff.get("/api/v1/udc/parse", {"notation": "UDK 638.14 (497.4)"}).json()["parts"]
    assert [part["label"] for part in parts] == ["Beekeeping", "Slovenia"]
    assert staff.get("/api/v1/udc/parse", {"notation": "63("}).json()["position"] == 3
    assert staff.get("/api/v1/udc/classes", {"q": "theatre"}).json()[0]["notation"] == "792"
    assert post("suggest", text=BEES, depth=2)[0]["notation"] == "63"
    resource = queued("https://a.example/", "Čebele", BEES)
    assert post(f"resources/{resource.id}/decisions", step="assign", notation="595.7")["verdict"] == "corrected"
    assert staff.get(f"/api/v1/udc/resources/{resource.id}").json()["approved"] == ["595.7"]


def approved():
    rows = Review.objects.exclude(classes=None).values_list("resource__url", "classes")
    return {url: [statement.value for statement in from_json(classes)] for url, classes in rows}


def undo_last(client, resource):
    return decide(client, resource, undo=Decision.objects.latest("id").id)


def test_an_unticked_auxiliary_stays_unticked(librarian, queued):
    resource = queued("https://a.example/", "Čebelarstvo v Sloveniji", BEES)
    tab = Tab(browser(librarian), f"/review/{resource.id}", "assign")
    assert tab.values["auxiliary"] == ["(497.4)"]
    refused = tab.post(auxiliary=None, assign="63(")
    assert refused.status_code == 400
    assert (tab.show(refused).values["assign"], "auxiliary" in tab.values) == (["63("], False)
    assert "auxiliary" not in tab.send(assign="595.7").values
    tab.send(accept="638.1")
    assert approved() == {"https://a.example/": ["595.7", "638.1"]}


def test_a_half_typed_notation_outlives_another_step(staff, queued):
    response = decide(staff, queued("https://a.example/", "Čebele", BEES), reject="638.1", assign="595.")
    assert markup.fromstring(response.text).get_element_by_id("udc-typed").value == "595."
    assert Decision.objects.get().verdict == "rejected"


def test_each_step_in_the_panel_is_undone_once(staff, queued):
    resource = queued("https://a.example/", "Čebele", BEES)
    decide(staff, resource, reject="638.1")
    assert texts(undo_last(staff, resource), "#udc-suggested .udc-class b")[0] == "638.1"
    decide(staff, resource, accept="638.1")
    decide(staff, resource, withdraw="638.1")
    withdrawal = Decision.objects.latest("id").id
    assert texts(undo_last(staff, resource), ".notice") == ["Undone: 638.1: withdrawn."]
    assert decide(staff, resource, undo=withdrawal).status_code == 400
    assert approved() == {"https://a.example/": ["638.1"]}
    undo_last(staff, resource)
    assert (approved(), Example.objects.count(), quality.overall().judged) == ({}, 0, 0)


def test_a_step_that_a_colleague_has_followed_is_not_undone(staff, administrator, queued):
    resource, colleague = queued("https://a.example/", "Čebele", BEES), Client()
    colleague.force_login(administrator)
    decide(staff, resource, accept="638.1")
    assert decide(colleague, resource, accept="638.1").status_code == 400
    decide(colleague, resource, assign="595.7")
    assert [decide(staff, resource, undo=step.id).status_code for step in Decision.objects.all()] == [400, 400]
    assert approved() == {"https://a.example/": ["638.1", "595.7"]}


def test_bulk_acceptance_takes_what_it_counted_and_is_undone_as_one_step(staff, librarian, queued):
    pages = [queued(f"https://a.example/{number}", f"Čebele {number}", BEES) for number in range(3)]
    tab = Tab(browser(librarian), "/udc/review?least=50", "counted")
    assert ("Accept 3 suggestions" in tab.text, approved()) == (True, {})
    queued("https://late.example/", "Oder", THEATRE)
    tab.post()
    assert "3 suggestions were accepted" in tab.send().text
    assert len(approved()) == 3
    decide(staff, pages[0], assign="595.7")
    tab.send(undo=tab.page.cssselect("[name=undo]")[0].get("value"))
    assert "2 acceptances were undone" in tab.text and "changed since: 1" in tab.text
    assert approved() == {"https://a.example/0": ["638.1", "595.7"]}
    assert (len(tab.page.cssselect(".udc-list a")), tab.page.cssselect("[name=undo]")) == (3, [])


@pytest.mark.parametrize(
    ("steps", "accepted"),
    [
        ([("accept", "638.1")], 1),
        ([("assign", "638.1(497.4)")], 1),
        ([("accept", "638.1"), ("assign", "595.7")], 1),
        ([("accept", "638.1"), ("withdraw", "638.1"), ("accept", "638.1")], 1),
        ([("assign", "638.14")], 0),
        ([("assign", "638.1:595.7")], 0),
        ([("accept", "638.1"), ("withdraw", "638.1")], 0),
        ([("accept", "638.1"), ("assign", "638.14"), ("withdraw", "638.1")], 0),
    ],
)
def test_a_correction_is_not_counted_as_an_acceptance(staff, queued, steps, accepted):
    resource = queued("https://a.example/", "Čebele", BEES)
    for step, notation in steps:
        assert decide(staff, resource, **{step: notation}).status_code == 200
    counts = [quality.overall(), *quality.by_class().values(), *quality.over_time().values()]
    assert counts == [quality.AcceptanceCount(1, accepted)] * 3


def test_a_text_beside_a_file_is_neither_dropped_nor_lost(staff):
    response = staff.post("/udc/suggest", {"text": "Čebele pozimi", "file": SimpleUploadedFile("a.txt", b"Oder")})
    assert (response.status_code, texts(response, "textarea")) == (400, ["Čebele pozimi"])


def test_the_undo_key_belongs_to_the_panel_until_a_step_on_a_record(staff, queued):
    first, second = queued("https://a.example/", "Čebele", BEES), queued("https://b.example/", "Oder", THEATRE)

    def last_step(resource):
        return Tab(staff, f"/review/{resource.id}").page.get_element_by_id("udc").get("data-stepped")

    decide(staff, first, accept="638.1")
    assert (last_step(first), last_step(second)) == ("here", "elsewhere")
    Tab(staff, f"/review/{second.id}", "number").post(action="skip")
    assert last_step(first) is None
