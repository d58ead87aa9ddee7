"""Every page in Chromium. With TEST_SCREENSHOTS set to a folder, each is also pictured there."""

import os
import re
from pathlib import Path

import pytest
from django.test import Client
from lxml import html

from tests import needs
from tests.walk.examples import GETS

ARCHIVED = re.compile(r"/web/\{time\}i[fd]_/|/frozen/|.*/payload$")
"""These are other people's pages."""
DESKTOP, PHONE = {"width": 1280, "height": 900}, {"width": 360, "height": 740}
OF_COLOUR = ["color-contrast", "link-in-text-block"]
SERIOUS = """async only => {
  // Running the lesser rules would double the time, and only this private list tells a rule's impact beforehand.
  const rules = axe._audit.rules.filter(rule => ["serious", "critical"].includes(rule.impact)
    && (rule.enabled && !rule.tags.includes("experimental") || rule.id === "target-size"));
  const runOnly = only ?? rules.map(rule => rule.id);
  const options = {runOnly, iframes: false, preload: false, selectors: false, resultTypes: ["violations"]};
  const {violations} = await axe.run(document, options);
  return violations.map(({id, nodes}) => `${id}: ${nodes[0].html.slice(0, 150)} ${nodes[0].failureSummary}`);
}"""
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


def pages_of(planted, ask):
    """Of examples that show the same page with other words, the first."""
    seen = set()
    for example in GETS:
        address = example.address(planted.open)
        response = ask(example.user, address)
        is_page = response.get("Content-Type", "").startswith("text/html") and "Location" not in response
        if is_page and not ARCHIVED.match(example.template):
            parts = frozenset((element.tag, element.get("class")) for element in html.fromstring(response.body).iter())
            if (kind := (response.resolver_match.url_name, parts)) not in seen:
                seen.add(kind)
                yield example, address


def picture(page, name):
    if folder := os.environ.get("TEST_SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{re.sub(r'[^a-z0-9]+', '-', name)[:60]}.png", full_page=True)


@pytest.mark.parametrize(("language", "size"), [("en", DESKTOP), ("sl", PHONE)], ids=["en-desktop", "sl-phone"])
def test_no_page_has_a_serious_fault_or_scrolls_sideways(page, planted, ask, live_server, settings, language, size):
    settings.HRAMBA_BASE_URL = live_server.url
    page.add_init_script(f"if (window === top) {{ {needs.tool('axe/axe.min.js').read_text()} }}")
    sessions = {"stranger": ""}
    for who, user in planted.users.items():
        (client := Client()).force_login(user)
        sessions[who] = client.cookies[settings.SESSION_COOKIE_NAME].value
    faults, pages = [], list(pages_of(planted, ask))
    for example, address in pages:
        cookies = {settings.SESSION_COOKIE_NAME: sessions[example.user], settings.LANGUAGE_COOKIE_NAME: language}
        page.context.add_cookies([{"name": n, "value": v, "url": live_server.url} for n, v in cookies.items()])
        page.set_viewport_size(size)
        page.emulate_media(color_scheme="light", reduced_motion="reduce")
        assert page.goto(live_server.url + address).status == (example.status or 200), address
        assert page.get_attribute("html", "lang") == language, address
        found = page.evaluate(SERIOUS, None)
        picture(page, language + example.template)
        page.emulate_media(color_scheme="dark")
        found += [f"dark {fault}" for fault in page.evaluate(SERIOUS, OF_COLOUR)]
        page.set_viewport_size(PHONE)
        if overflow := page.evaluate(OVERFLOW):
            found.append(f"{overflow} px too wide")
        faults += [f"{example.template} {fault}" for fault in found]
    assert len(pages) > 70 and not faults, "\n".join(faults)
    page.evaluate("document.querySelector('main').innerHTML = '<input>'")
    assert [fault.partition(":")[0] for fault in page.evaluate(SERIOUS, None)] == ["label"], "axe must be able to fail"
