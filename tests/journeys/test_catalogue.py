"""A librarian works through the queue by keyboard, and a catalogue harvests the result."""

from playwright.sync_api import expect
from sickle import Sickle

from tests import warcs

TEXT = "<p>Avtor: Ana Novak</p><p>Čebelarji so letos pridelali <b>kostanjev med</b>, ki ga imajo čebele rade.</p>"


def test_a_record_approved_by_keyboard_reaches_the_catalogue(each_size, page, tmp_path):
    pages = [warcs.response(f"https://med.example/{number}", f"<h1>Med {number}</h1>{TEXT}") for number in range(105)]
    each_size.run("ingest", warcs.write(tmp_path / "med.warc.gz", *pages), "--workers", 1)
    each_size.add_user("metka", "librarian")
    portal = each_size.serve()
    each_size.sign_in(page, "metka")

    page.goto(f"{portal}/review")
    page.get_by_label("Addresses, one on a line").fill("med.example/1\nmed.example/2")
    page.get_by_role("button", name="Add to the queue").click()
    page.get_by_role("link", name="Start reviewing").click()
    expect(page.frame_locator("iframe").locator("b")).to_have_text("kostanjev med")

    def press(key, notice):
        with page.expect_navigation():
            page.keyboard.press(key)
        expect(page.locator("main > .notice")).to_contain_text(notice)

    press("s", "is skipped")
    press("a", "is approved")
    press("z", "The step was undone")
    page.get_by_role("button", name="Add a value: Creator").click()
    page.keyboard.type("Miha Kos")
    page.keyboard.press("Escape")
    page.keyboard.press("e")
    page.keyboard.press("Control+a")
    page.keyboard.type("Letina kostanjevega medu")
    press("Control+Enter", "“Letina kostanjevega medu” is approved")

    catalogue = Sickle(f"{each_size.local}/oai", timeout=120)
    [approved] = catalogue.ListRecords(metadataPrefix="oai_dc", set="approved")
    assert approved.metadata["title"] == ["Letina kostanjevega medu"]
    assert approved.metadata["creator"] == ["Ana Novak", "Miha Kos"]
    assert len({record.header.identifier for record in catalogue.ListRecords(metadataPrefix="marc21")}) == 105

    page.goto(f"{portal}/generator?url=med.example/3")
    page.get_by_role("button", name="Remove Ana Novak").click()
    page.locator(".offers").get_by_role("button", name="kostanjev med").click()
    page.get_by_role("button", name="Generate").click()
    expect(page.locator("#output-html")).to_contain_text('<meta name="DC.subject" content="kostanjev med">')
    expect(page.locator("#output-html")).not_to_contain_text("DC.creator")
