import io

import pymarc
from playwright.sync_api import expect

from tests import warcs
from tests.subjects import BEES, THEATRE, html

PAGES = {
    "https://cebele.example/": html("Čebelarstvo v Sloveniji", BEES),
    "https://oder.example/": html("Jesen na odru", THEATRE),
}


def test_a_librarian_accepts_one_class_and_corrects_another_and_both_reach_marc(installation, page, tmp_path):
    expect.set_options(timeout=60_000)
    crawl = warcs.write(tmp_path / "crawl.warc.gz", *(warcs.response(url, body) for url, body in PAGES.items()))
    installation.run("ingest", crawl)
    installation.add_user("ana", "librarian")
    url = installation.serve()
    installation.sign_in(page, "ana")
    page.goto(f"{url}/review")
    page.fill("textarea[name=addresses]", "\n".join(PAGES))
    page.locator("form:has(textarea[name=addresses]) button").click()

    def open_record(title):
        page.goto(f"{url}/udc/review")
        page.get_by_role("link", name=title).click()
        page.wait_for_load_state()

    open_record("Čebelarstvo v Sloveniji")
    expect(page.locator("#udc-suggested li").first).to_contain_text("638.1 Beekeeping")
    page.fill("#number", "not yet saved")
    page.locator("#udc-heading").focus()
    page.keyboard.press("1")
    expect(page.locator("#udc-approved")).to_contain_text("638.1(497.4)")
    expect(page.locator("#number")).to_have_value("not yet saved")
    page.fill("#number", "")

    open_record("Jesen na odru")
    page.keyboard.press("1")
    page.keyboard.press("z")
    expect(page.locator("#udc .notice")).to_have_text("Undone: 792: accepted.")
    page.keyboard.press("x")
    expect(page.locator("#udc .notice")).to_have_text("792: rejected.")
    page.keyboard.press("u")
    page.keyboard.type("poez")
    expect(page.locator("#udc-found option").first).to_have_attribute("value", "82-1")
    page.fill("#udc-typed", "821.163.6(")
    expect(page.locator("#udc-reading")).to_contain_text("Position 10")
    page.fill("#udc-typed", "UDK 821.163.6 – 2")
    expect(page.locator("#udc-reading")).to_contain_text("Slovene literature")
    page.keyboard.press("Enter")
    expect(page.locator("#udc-approved")).to_contain_text("821.163.6-2")

    export = page.evaluate("fetch('/records/export?format=marcxml').then((response) => response.text())")
    records = pymarc.parse_xml_to_array(io.StringIO(export))
    assert {
        record["245"]["a"].strip(" ./"): [field["a"] for field in record.get_fields("080")] for record in records
    } == {
        "Čebelarstvo v Sloveniji": ["638.1(497.4)"],
        "Jesen na odru": ["821.163.6-2"],
    }
    page.goto(f"{url}/udc/quality")
    expect(page.locator(".figures")).to_contain_text("50 %")
