"""A new author cites a page that scripts build, and a stranger opens the link after the site is gone."""

import json
import re
from datetime import UTC, datetime

from playwright.sync_api import expect

from perma.replay import wabac
from tests.links import assert_valid_wacz, assert_valid_warc
from tests.needs import tool

SHELL = """<!doctype html><html lang="sl"><title>Nalagam …</title><link rel="stylesheet" href="/slog.css">
<meta name="author" content="Ana Novak"><meta name="DC.publisher" content="Mestni list">
<meta name="DC.date" content="2020-03-05"><main></main><script src="/app.js"></script>"""
SCRIPT = """fetch("/spored.json").then(answer => answer.json()).then(found => {
  document.title = found.title;
  document.querySelector("main").innerHTML = `<h1>${found.title}</h1><p>${found.text}</p><img src="/ptica.svg" alt="">`;
});"""
TEXT = "V lutkovnem gledališču bodo nocoj uprizorili pravljico o zlati ptici, ki je kradla jabolka."
PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><circle cx="20" cy="20" r="20"/></svg>'


def test_a_snapshot_outlives_its_site(each_size, site, page, tmp_path):
    site.add("/app.js", SCRIPT, type="text/javascript")
    site.add("/spored.json", json.dumps({"title": "Zlata ptica", "text": TEXT}), type="application/json")
    site.add("/slog.css", "h1 { color: rgb(0, 100, 0) }", type="text/css")
    site.add("/ptica.svg", PICTURE, type="image/svg+xml")
    url = site.add("/spored", SHELL)
    each_size.env["HRAMBA_WABAC_FOLDER"] = str(each_size.folder / "share")
    each_size.run("wabac", tool(f"wabac/webrecorder-wabac-{wabac.VERSION}.tgz"))
    each_size.add_user("ana")
    portal = each_size.serve()

    each_size.sign_in(page, "ana")
    page.get_by_role("link", name="Cite a page").first.click()
    page.get_by_label("The page's address").fill(url)
    page.get_by_role("button", name="Make a permanent link").click()
    link = page.locator(".permalink").text_content(timeout=180_000)
    assert re.fullmatch(rf"{portal}/p/\w{{4}}-\w{{4}}", link)

    site.stop()
    page.context.clear_cookies()
    page.goto(f"{link.lower()}.?quote=pravljico o zlati ptici")
    expect(page.get_by_role("link", name="Sign in")).to_be_visible()
    copy = page.frame_locator("iframe")
    expect(copy.locator("p")).to_have_text(TEXT, timeout=60_000)
    expect(copy.locator("mark")).to_have_text("pravljico o zlati ptici")
    expect(copy.locator("h1")).to_have_css("color", "rgb(0, 100, 0)")
    expect(copy.locator("img")).to_have_js_property("naturalWidth", 40)

    day = datetime.fromisoformat(page.locator(".link-head time").get_attribute("datetime")).astimezone(UTC)
    archived = f"(archived {day:%B} {day.day}, {day.year}, at {link})"
    expect(page.locator("#apa")).to_have_text(f"Novak, A. (2020, March 5). Zlata ptica. Mestni list. {url} {archived}")

    for name, check in (("WACZ", assert_valid_wacz), ("WARC", assert_valid_warc)):
        with page.expect_download() as download:
            page.get_by_role("link", name=name, exact=True).press("Enter")
        download.value.save_as(path := tmp_path / download.value.suggested_filename)
        check(path)

    page.get_by_role("link", name="With scripts").press("Enter")
    running = copy.frame_locator("iframe")
    expect(running.locator("main p")).to_have_text(TEXT, timeout=60_000)
    expect(running.locator("script[src*='app.js']")).to_have_count(1)

    page.get_by_role("link", name="Screenshot").press("Enter")
    expect(page.locator(".screenshot img")).to_have_js_property("naturalWidth", 1280, timeout=60_000)

    page.goto(f"{portal}/search?q=lutkovna gledalisca jabolko")
    page.get_by_role("link", name="Zlata ptica").first.click()
    expect(page.frame_locator("iframe").locator("p")).to_have_text(TEXT, timeout=60_000)

    page.goto(link[:-1] + ("3" if link.endswith("2") else "2"))
    expect(page.get_by_role("heading", level=1)).to_have_text("The code is mistyped")
