"""What a page's markup shows without scripts."""

import re
from dataclasses import dataclass

from resiliparse.extract.html2text import extract_plain_text

from ingest.text.html import parse
from ingest.text.shadow_dom import flatten
from perma.snapshots.paywalls import PAYWALL_BOXES

SURROUNDINGS = (
    "nav, aside, footer, body > header, [role=navigation], [role=complementary], [role=contentinfo], [role=banner], "
    "#sidebar, .sidebar, #footer, .footer, #comments, .comments, #komentarji, .komentarji, #disqus_thread, "
    ".related, .ad, .ads, .advertisement, .oglas"
)
"""What stands around a page's own content. Also read by JavaScript."""
NOT_SHOWN = "script, noscript, template, meta, base"
HIDDEN = "[hidden], dialog:not([open]), [style*='display:none'], [style*='display: none']"
NOT_FREE = re.compile(r"""isAccessibleForFree["']?\s*+(?::|content=)\s*+["']?(?:https?://schema.org/)?false""", re.I)


@dataclass(frozen=True, slots=True)
class PageAppearance:
    headline: str
    """Its title and its first heading."""
    text: str
    lines: list[str]
    """Its text without menus and other surroundings."""
    markup: str
    """The markup that makes a difference to a reader, to tell whether scripts changed the page."""
    asks_password: bool
    is_paid: bool
    """Whether it tells search engines that it is not free to read."""


def appearance_of(html: str) -> PageAppearance:
    tree = parse(html)
    document = tree.document
    assert document is not None
    flatten(tree)
    for node in document.query_selector_all(NOT_SHOWN)[:]:
        node.remove()
    heading = document.query_selector("h1")
    root = document.query_selector("html")
    markup = "".join(root.html.split()) if root else ""
    text = extract_plain_text(tree, alt_texts=False, list_bullets=False)
    asks_password = document.query_selector("input[type=password]") is not None
    headline = f"{tree.title or ''}\n{heading.text if heading else ''}"
    for node in document.query_selector_all(f"{SURROUNDINGS}, {HIDDEN}")[:]:
        if node.tag not in ("html", "body") and (node.matches(HIDDEN) or not node.matches(PAYWALL_BOXES)):
            node.remove()
    content = extract_plain_text(tree, alt_texts=False, list_bullets=False, form_fields=True)
    lines = list(filter(None, map(str.strip, content.splitlines())))
    return PageAppearance(headline, text, lines, markup, asks_password, is_paid=bool(NOT_FREE.search(html)))
