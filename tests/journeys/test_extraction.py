"""Librarians write templates for real Slovene sites, and others find what the templates found."""

import csv

import pytest
from playwright.sync_api import expect
from sickle import Sickle
from warcio import ArchiveIterator

from ingest.warc.urls import resource_id
from tests import needs, warcs
from tests.ingest.describe.extraction.sample_templates import description, statement, template
from tests.installations import wait_for

AUDI = "https://www.rtvslo.si/zabava/avtomobilnost/testi/audi-a6-50-tdi-quattro-nemir-v-premijskem-razredu/475392"
TITLE = "Audi A6 50 TDI quattro: nemir v premijskem razredu"
LEGO = "https://www.mimovrste.com/lego-vozila/lego-technic-42131-buldozer-cat-d11-upraljanje-na-aplikaciji"
SLOW = {"timeout": 120_000}


@pytest.fixture
def portal(installation, page):
    installation.run("ingest", needs.shared_data("slovene/sites.warc.gz"))
    installation.add_user("knjiznicarka", "librarian")
    installation.serve()
    installation.sign_in(page, "knjiznicarka")
    return installation


def start_template(page, site):
    page.get_by_role("navigation", name="Staff").get_by_role("link", name="Templates").click()
    page.get_by_label("For the site").fill(site)
    with page.expect_navigation():
        page.get_by_role("button", name="Start writing").click()


def add_value(page, property, selector):
    page.get_by_label("Property").fill(property)
    page.get_by_label("Location").fill(selector)
    with page.expect_navigation():
        page.get_by_label("Location").press("Enter")


def save_template(page):
    page.get_by_role("button", name="Save and redraft").click()
    expect(page.get_by_role("status")).to_contain_text("is saved", **SLOW)
    wait_for(lambda: page.reload() and not page.locator("progress").count(), what="the redrafting")


def test_a_templates_record_is_approved_and_found_by_sparql_and_a_harvest(portal, page):
    start_template(page, "rtvslo.si")
    preview, source = page.locator("#preview"), page.get_by_label("Template", exact=True)
    expect(preview).to_contain_text(TITLE, **SLOW)
    written = source.input_value()
    source.fill(written.replace("//h1", "//h1["))
    expect(preview.get_by_role("alert")).to_contain_text("is not a valid XPath", **SLOW)
    source.fill(written)
    add_value(page, "dc:creator", ".author-name")
    add_value(page, "dc:date", ".publish-meta")
    add_value(page, "dc:description", "header .subtitle")
    expect(preview.locator(".trial").last).to_contain_text("2018-12-28")
    expect(preview.locator(".warning")).to_have_count(0)
    save_template(page)

    page.goto(f"{portal.url}/review/{resource_id(AUDI)}")
    with page.expect_navigation():
        page.get_by_role("button", name="Approve", exact=True).click()

    page.context.clear_cookies()
    page.goto(f"{portal.url}/sparql")
    page.get_by_role("link", name="Approved records").click()
    wait_for(lambda: page.locator("#answer tbody tr").count() or not page.reload(), what="the store")
    expect(page.locator("#answer tbody td")).to_have_text([AUDI, TITLE, "Miha Merljak"])

    [record] = Sickle(f"{portal.local}/oai").ListRecords(metadataPrefix="oai_dc", set="approved")
    harvested = [record.metadata[element] for element in ("title", "creator", "date", "description")]
    assert harvested == [[TITLE], ["Miha Merljak"], ["2018-12-28"], ["Test nove generacije"]]


def test_a_shops_names_and_prices_are_listed_and_charted(portal, page):
    def product(name, price, **options):
        money = statement("schema:price", price, format="css", attributes='dxl:as="money"')
        return description(statement("schema:name", name, format="css"), money, **options)

    source = template(
        product("h1.detail__title", ".price__wrap__box__final"),
        product("h3", ".lst-product-item-price-value", attributes="dxl:each=\"//*[@class='lst-product-item-body']\""),
        name="mimovrste",
        match="mimovrste.com",
    )
    start_template(page, "mimovrste.com")
    page.get_by_label("Template", exact=True).fill(source)
    expect(page.locator("#preview")).to_contain_text("443.60", **SLOW)
    save_template(page)

    page.context.clear_cookies()
    page.goto(f"{portal.url}/tracked")
    page.get_by_role("link", name="mimovrste").click()
    rows = page.locator("table.values tbody tr")
    expect(rows).to_have_count(2 + 48 + 35)
    expect(rows.filter(has_text="LEGO Technic 42131")).to_contain_text("443.60 EUR")
    expect(rows.filter(has_text="Sony KD75X85KAEP")).to_contain_text("1,699.00 EUR")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    table = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert {("443.60", "EUR"), ("1699", "EUR")} < {(row["price"], row["price currency"]) for row in table}

    with needs.shared_data("slovene/sites.warc.gz").open("rb") as crawl:
        records = (record for record in ArchiveIterator(crawl) if record.rec_headers["WARC-Target-URI"] == LEGO)
        cheaper = next(records).content_stream().read().replace(b"443,60", b"399,90")
    portal.run("ingest", warcs.write(portal.folder / "later.warc.gz", warcs.response(LEGO, cheaper, time="2025")))
    page.get_by_label("Rows with the words").fill("buldozer")
    page.get_by_role("button", name="Show").click()
    wait_for(lambda: page.reload() and rows.count() == 2, what="the new capture's values")
    expect(page.locator("svg.plot circle")).to_have_count(2)
