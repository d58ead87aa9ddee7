import csv
import io
import json
import re
import zipfile

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from ingest.access.rules import add_rule
from perma.links import actions
from perma.links.capture_links import cite_capture
from perma.lists.ordering import PaperFile
from perma.models import Link, ListEntry, Publication, SourceList
from perma.papers.paper import CitedAddress
from portal.accounts.api_keys import make_key
from tests.browsers import Tab, browser
from tests.links import content_of
from tests.source_lists import law, rows

JSON = "application/json"


@pytest.fixture
def author(reader):
    return browser(reader)


@pytest.fixture
def bor(django_user_model):
    return browser(django_user_model.objects.create_user("Bor"))


def table(client, address):
    return list(csv.DictReader(io.StringIO(content_of(client.get(address)).decode("utf-8-sig"))))


def press(client, page, action, **sent):
    """Press the page's button that leads to an address ending in `action`."""
    tab = Tab(client, page)
    (address,) = re.findall(rf'action="([^"]*/{action})"', tab.client.get(page).text)
    return client.post(address, {"csrfmiddlewaretoken": client.cookies["csrftoken"].value, **sent}, follow=True)


def published(author, source_list):
    Tab(author, f"/lists/{source_list.id}/publish", "announced").send()
    return f"/l/{Publication.objects.get(source_list=source_list).code}"


def everything_at(address):
    files = [f"{address}/bibliography.{extension}" for extension in ("bib", "ris", "json")]
    answers = [Client().get(url) for url in (address, *files, f"/api/v1/published-lists/{address[3:]}")]
    assert [answer.status_code for answer in answers] == [200] * 5
    return [content_of(answer).decode() for answer in answers]


def test_a_stranger_reads_a_published_list_in_any_style_and_opens_each_pinpoint(listed, site, author):
    url = site.add("/zakon", law())
    source_list = listed(f"{url}#clen-5", f"{url}#clen-20", site.url("/mrtva"))
    entry = f"/lists/{source_list.id}/entries/{rows(source_list)[1].entry.id}"
    assert "not found in the copy" in Tab(author, entry, "quote").send(quote="v 30 dneh").text
    Tab(author, entry, "quote").send(quote="20 <delovnih> dneh")
    address, link = published(author, source_list), rows(source_list)[0].link
    page, bibtex, ris, csl, api = everything_at(address)
    assert "20 &lt;delovnih&gt; dneh" in page and "Dead addresses" in page and "reader" not in page
    assert len(set(re.findall(r"^@\w+\{(.*),", bibtex, re.M))) == ris.count("ER  -") == len(json.loads(csl)) == 2
    assert json.loads(api)["dead"] == [site.url("/mrtva")]
    (quoted,) = [entry["link"] for entry in json.loads(api)["entries"] if entry["quote"]]
    assert quoted.startswith(f"{link.address}?at=clen-20&quote=") and "marked below" in Client().get(quoted).text
    assert "NOVAK" in Client().get(address, {"style": "iso690"}).text and "NOVAK" not in page
    assert "no citation style" in Client().get(address, {"style": "nobeden"}).text
    for typed in (f"{address.lower()}.", f"/p/{address[3:]}", f"/p/?code={address[3:]}"):
        assert Client().get(typed, follow=True).redirect_chain[-1][0] == address


def test_a_link_that_is_or_becomes_closed_leaves_no_trace(listed, site, author, reader):
    names = ["javna", "skrita", "zasebna", "izbrisana", "umaknjena", "blokirana", "zapisna"]
    source_list = listed(*(site.add(f"/{name}", law(title=name)) + f"#:~:text={name}" for name in names))
    links = dict(zip(names, (row.link for row in rows(source_list)), strict=True))
    actions.change_link(links["skrita"], by=reader, private=True)
    announcement = Tab(author, f"/lists/{source_list.id}/publish").text
    assert "will see 6 sources" in announcement and "1 source is left out" in announcement
    address = published(author, source_list)
    actions.change_link(links["skrita"], by=reader, private=False)
    actions.change_link(links["zasebna"], by=reader, private=True)
    actions.delete_link(links["izbrisana"], by=reader)
    actions.withdraw(links["umaknjena"], "Sklep", legal=False)
    add_rule("url", links["blokirana"].url, "block", reason="Sklep")
    add_rule("url", links["zapisna"].url, "record_only", reason="Sklep")
    for text in [*everything_at(address), author.get(address).text]:
        assert [name for name in names if name in text or links[name].code in text] == ["javna"]
    states = [row["status"] for row in table(author, f"/lists/{source_list.id}/export.csv")]
    assert states == ["done", "done", "done", "failed", "withdrawn", "failed", "done"]
    assert "Retry all" not in author.get(f"/lists/{source_list.id}").text


def test_only_what_was_announced_is_published_and_the_code_stays(listed, site, author, bor, librarian):
    source_list = listed(site.add("/zakon", law()))
    own = f"/lists/{source_list.id}"
    stale = Tab(author, f"{own}/publish", "announced")
    Tab(author, f"{own}/edit", "name").send(description="Osnutek")
    assert "has changed since" in stale.send().text and not Publication.objects.exists()
    address = published(author, source_list)
    assert "latest changes" not in author.get(own).text
    Tab(author, f"{own}/edit", "name").send(description="Skrivnost")
    assert "latest changes" in author.get(own).text and "Skrivnost" not in Client().get(address).text
    press(author, f"{own}/edit", "unpublish")
    assert Client().get(f"{address}/bibliography.bib").status_code == 410
    assert published(author, source_list) == address and "Skrivnost" in Client().get(address).text
    assert {bor.get(own + rest).status_code for rest in ("", "/export.csv", "/publish", "/bibliography.bib")} == {404}
    staff = browser(librarian)
    Tab(staff, address, "reason").send(reason="Žaljivo")
    assert (
        "Žaljivo" in Client().get(address).text and "Skrivnost" not in Client().get(published(author, source_list)).text
    )
    press(staff, address, "withdraw", undo="")
    assert Client().get(address).status_code == 200
    press(author, f"{own}/edit", "delete")
    assert Client().get(address).status_code == 410 and Link.objects.get().state == "done"


def test_two_tabs_reorder_edit_and_remove_without_undoing_each_other(listed, site, author):
    url = site.add("/zakon", law())
    source_list = listed(*(f"{url}#{name}" for name in "abc"))
    own, (a, b, c) = f"/lists/{source_list.id}", (row.entry.id for row in rows(source_list))
    first, second = (Tab(author, f"{own}/entries/{a}", "quote") for _tab in range(2))
    press(author, own, f"{c}/up")
    first.send(place="99")
    second.send(pinpoint="#uvod")
    assert [row.pinpoint for row in rows(source_list)] == ["c", "b", "uvod"] and Link.objects.count() == 1
    press(author, f"{own}/entries/{b}", "remove")
    token = {"csrfmiddlewaretoken": author.cookies["csrftoken"].value}
    assert "no longer in the list" in author.post(f"{own}/entries/{b}/up", token, follow=True).text
    refused = Tab(author, f"{own}/entries/{a}", "quote").send(url="http://[", quote="Ne izgubi me")
    assert "Ne izgubi me" in refused.text and rows(source_list)[1].state == "done"


def test_a_dead_address_is_dead_on_every_page_and_takes_the_archives_capture(listed, site, archive, author, reader):
    url = site.url("/zakon")
    capture = archive.add(url, law())
    source_list, key = listed(url), {"Authorization": f"ApiKey {make_key(reader)}"}
    own, code = f"/snapshot/batches/{source_list.id}", Link.objects.get().code
    (row,) = table(author, f"{own}/export.csv")
    assert list(row)[:5] == ["url", "link", "title", "status", "message"] and (row["status"], row["link"]) == (
        "dead",
        "",
    )
    assert table(author, "/links/export.csv")[0]["status"] == "dead"
    assert all("dead address" in author.get(page).text for page in (own, "/links", f"/p/{code}"))
    assert Client().get(f"/v1/archives/batches/{source_list.id}", headers=key).json()["capture_jobs"][0]["dead"]
    assert Client().get(f"/api/v1/links/{code}").json()["dead"]
    press(author, own, "capture", capture=capture.id)
    assert rows(source_list)[0].link.capture_id == capture.id and "own capture" in author.get(own).text


def test_a_cited_capture_is_among_my_links_and_my_corrections_are_mine_alone(archive, author, bor):
    capture = archive.add("https://example.si/zakon", law())
    for client in (author, bor):
        Tab(client, f"/captures/{capture.id}/cite").send()
    code = Link.objects.get().code
    form = Tab(author, f"/p/{code}/correct", "title")
    assert "no such date" in form.send(issued="31. 2. 2003").text
    form.send(title="ZDIJZ", authors="{Vlada RS}", issued="5. 3. 2003", notes="Moja opomba")
    assert [(row["title"], row["notes"]) for row in table(author, "/links/export.csv?q=opomba")] == [
        ("ZDIJZ", "Moja opomba")
    ]
    assert [(row["title"], row["notes"]) for row in table(bor, "/links/export.csv")] == [("Zakon o dostopu", "")]
    for client, corrected in ((author, True), (bor, False), (Client(), False)):
        for address in (f"/p/{code}", f"/p/{code}/citation.ris", f"/api/v1/links/{code}/citations"):
            text = content_of(client.get(address)).decode()
            assert ("ZDIJZ" in text, "Vlada RS" in text, "Novak, A" not in text) == (corrected,) * 3, address
    Tab(author, f"/lists/add?code={code}&at=clen-5", "name").send(name="Diploma")
    assert "Vlada RS" in author.get(f"/lists/{SourceList.objects.get().id}/bibliography").text
    press(author, f"/p/{code}/correct", "uncorrect")
    press(bor, f"/p/{code}/correct", "forget")
    assert "ZDIJZ" not in author.get(f"/p/{code}").text and table(bor, "/links/export.csv") == []


def test_citing_anothers_snapshot_shows_none_of_their_notes_and_nothing_private(snap, site, bor):
    public, private = snap(notes="Tajna opomba"), snap(site.add("/zasebno", law()), private=True)
    Tab(bor, "/lists", "name").send(name="Seminar")
    own = f"/lists/{SourceList.objects.get().id}"
    Tab(bor, f"{own}/entries", "addresses").send(addresses=f"{public.code.lower()}\n{private.address}")
    assert [row["status"] for row in table(bor, f"{own}/export.csv")] == ["done", "failed"]
    for address in (own, "/links", "/links/export.csv", "/api/v1/links"):
        text = content_of(bor.get(address)).decode()
        assert public.code in text and "Tajna" not in text and "zasebno" not in text
    assert public.code not in bor.get("/links?q=tajna").text and Link.objects.get(code=public.code).handed_out
    assert bor.get(f"/p/{public.code}/edit").status_code == 404


def test_the_paper_comes_back_with_the_links_of_its_mended_rows(listed, site, archive, author):
    typo, paper = site.url("/zakn#clen-5"), io.BytesIO()
    with zipfile.ZipFile(paper, "w") as docx:
        docx.writestr("[Content_Types].xml", "<Types/>")
        body = f"<w:body><w:p><w:r><w:t>Glej {typo} in drugo.</w:t></w:r></w:p></w:body>"
        space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
        docx.writestr("word/document.xml", f'<w:document xmlns:w="{space}">{body}</w:document>')
    source_list = listed(CitedAddress(typo, found_as=typo), paper=PaperFile("diploma.docx", paper.getvalue()))
    own = f"/lists/{source_list.id}"
    Tab(author, f"{own}/entries/{ListEntry.objects.get().id}", "url").send(url=site.add("/zakon", law()))
    assert author.get(f"{own}/paper").status_code == 400
    archive.catch_up()
    text = zipfile.ZipFile(io.BytesIO(content_of(author.get(f"{own}/paper")))).read("word/document.xml").decode()
    assert f"{rows(source_list)[0].link.address}?at=clen-5" in text
    press(author, f"{own}/edit", "delete-paper")
    assert author.get(f"{own}/paper").status_code == 404


def test_a_program_makes_mends_checks_and_publishes_a_list(listed, site, archive, reader):
    program = Client(headers={"Authorization": f"ApiKey {make_key(reader)}"})
    entries = [
        {"url": site.add("/zakon", law()), "pinpoint": "clen-20", "quote": "20 delovnih"},
        {"url": site.url("/x")},
    ]
    assert program.post("/api/v1/lists", {"name": "A", "privat": True}, JSON).status_code == 422
    made = program.post("/api/v1/lists", {"name": "Diploma", "entries": entries}, JSON).json()
    own, (good, dead) = f"/api/v1/lists/{made['id']}", (entry["id"] for entry in made["entries"])
    archive.catch_up()
    assert [entry["status"] for entry in program.get(own).json()["entries"]] == ["done", "dead"]
    assert program.post(f"{own}/entries/{dead}/capture").status_code == 400
    assert program.post(f"{own}/entries/{dead}/retry").json()["status"] == "pending"
    assert program.patch(f"{own}/entries/{dead}", {"place": 1}, JSON).status_code == 200
    assert program.post(f"{own}/entries", {"entries": entries[:1]}, JSON).json() == []
    assert program.put(f"{own}/publication").json() | {"code": "", "link": ""} == {
        "code": "", "link": "", "shown": [good], "left_out": [dead],
    }  # fmt: skip
    assert program.post(f"{own}/checks").json()["checking"]
    archive.catch_up()
    entry = program.patch(own, {"paper_date": "2020-01-02"}, JSON).json()["entries"][1]
    assert (entry["check"]["state"], entry["check"]["quotation"]) == ("live", "stands")
    assert program.put(f"/api/v1/links/{entry['code']}/correction", {"authors": ["Kos, Bor"]}, JSON).status_code == 204
    assert program.get(f"{own}/bibliography").json()["entries"][0]["text"].startswith("Kos, B.")
    assert b"Kos" in content_of(program.get(f"{own}/export?format=bib"))
    (summary,) = program.get("/api/v1/lists").json()["items"]
    assert (summary["size"], summary["link"]) == (2, Publication.objects.get().address)
    assert [program.delete(url).status_code for url in (f"{own}/entries/{dead}", f"{own}/publication", own)] == [
        204
    ] * 3
    assert Client().get("/api/v1/lists").status_code == 401


def test_a_longer_list_takes_no_more_queries(listed, site, archive, author, reader):
    key = {"Authorization": f"ApiKey {make_key(reader)}"}

    def queries(count):
        captures = [archive.add(f"https://{count}-{number}.si/", law()) for number in range(count)]
        dead = [site.url(f"/{count}/{number}") for number in range(count)]
        source_list = listed(*(cite_capture(capture).code for capture in captures), *dead)
        own, address, counts = f"/lists/{source_list.id}", published(author, source_list), []
        others = "/links /links/export.csv /api/v1/links /v1/archives /v1/public/archives /v1/archives/batches /lists"
        pages = [own + rest for rest in ("", "/export.csv", "/bibliography", "/publish")]
        for url in [*pages, f"/api/v1{own}", address, f"{address}/bibliography.bib", "/v1/folders", *others.split()]:
            with CaptureQueriesContext(connection) as made:
                answer = Client().get(url, headers=key)
                assert answer.status_code == 200 and content_of(answer)
            counts.append((url.replace(own, "").replace(address, ""), len(made)))
        return counts

    assert all(more <= fewer for fewer, more in zip(queries(1), queries(3), strict=True))
