"""A researcher on real Slovene news."""

import re

from playwright.sync_api import expect

from tests import needs


def test_a_researcher_opens_similar_pages_compares_outlets_and_clusters_the_news(installation, page):
    installation.run("ingest", needs.shared_data("slovene/news.warc.gz"), "--collection", "novice")
    installation.run("ingest", needs.shared_data("slovene/sites.warc.gz"))
    url = installation.serve()

    page.goto(f"{url}/search?q=title:ryanair")
    page.get_by_role("link", name="Record and text").first.click()
    page.get_by_role("link", name="Similar pages").click()
    expect(page.locator(".neighbours ol > li")).to_have_count(10, timeout=90_000)
    expect(page.locator("#hit-1 .hint")).to_contain_text("ryanair")

    page.get_by_role("link", name="Studies").first.click()
    page.get_by_role("link", name="Comparison").click()
    for label, site in (("First", "dnevnik.si"), ("Second", "vecer.com"), ("Third", "24ur.com")):
        page.get_by_label(f"{label} scope").fill(f"site:{site}")
    page.keyboard.press("Enter")
    expect(page.locator(".venn circle")).to_have_count(3, timeout=90_000)
    everywhere, ab, ac, bc, a, b, c = map(int, page.locator(".venn a text").all_text_contents())
    compared = list(map(int, re.findall(r"words compared: (\d+)", page.locator("figcaption").inner_text())))
    assert [everywhere + ab + ac + a, everywhere + ab + bc + b, everywhere + ac + bc + c] == compared
    assert all(100 <= count <= 300 for count in compared) and min(a, b, c) > 0
    with page.expect_download() as saved:
        page.get_by_role("link", name="Download CSV").click()
    assert len(saved.value.path().read_text("utf-8").splitlines()) == 1 + everywhere + ab + ac + bc + a + b + c
    page.locator("#in-A .tag").first.click()
    expect(page.locator(".concordance li").first).to_be_visible(timeout=90_000)

    page.goto(f"{url}/collections/novice")
    page.get_by_role("link", name="Themes").click()
    page.get_by_label("Number of themes").fill("7")
    page.get_by_role("button", name="Show").click()
    expect(page).to_have_url(re.compile("clusters=7"), timeout=90_000)
    expect(page.locator(".theme")).to_have_count(7, timeout=90_000)
    expect(page.locator(".theme h2").filter(has_text="ryanair")).to_have_count(1)
    expect(page.locator(".theme").first).to_contain_text("Suggested UDC")
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
