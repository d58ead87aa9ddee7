"""A reader on real Slovene pages."""

import re

from playwright.sync_api import expect

from tests import needs


def test_a_reader_searches_narrows_by_site_and_opens_a_capture(installation, page):
    installation.run("ingest", needs.shared_data("slovene"))
    url = installation.serve()
    asked, complaints = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda message: complaints.append(message.text) if message.type == "error" else None)

    page.goto(url)
    page.get_by_role("searchbox").fill("nepremicnine")
    page.keyboard.press("Enter")
    expect(page.locator(".hits mark").first).to_have_text(re.compile("nepremičnin", re.IGNORECASE), timeout=60_000)
    everywhere = int(page.locator(".tally strong").inner_text().split()[0])

    site, count = page.locator(".facet a").nth(1).inner_text().split()
    with page.expect_navigation():
        page.locator(".facet a").nth(1).click()
    assert int(page.locator(".tally strong").inner_text().split()[0]) == int(count) < everywhere
    assert all(site in address for address in page.locator(".hits .url").all_inner_texts())
    assert not complaints and all(address.startswith(url) for address in asked)

    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.locator(".hits h2 a").first.click()
    archived = page.frame_locator("iframe").locator("body")
    expect(archived).to_contain_text(re.compile("nepremičnin", re.IGNORECASE), timeout=60_000)
    assert re.match(rf"{url}/web/[0-9]{{14}}/https?://(www\.)?{site}/", page.url)
