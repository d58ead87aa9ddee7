"""HTML parsing, and extraction of a page's main text apart from its boilerplate."""

import re
from html import unescape

from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import HTMLTree
from stringzilla import contains, count

from ingest.text.extracted_text import MAX_TITLE, ExtractedText
from ingest.text.nesting import check_nesting, is_too_deep_to_weigh
from ingest.text.nodes import TextReader

MAX_MARKED = 2000
MANY_OPTIONS = 1000
LONGEST_NOTICE = 600

_SINGLE_CHOICE = re.compile(r"<select(?=[\s>])(?![^<>]*multiple)", re.IGNORECASE)
# Links are found in the source, past comments and scripts: a Python object for each costs more than the whole parse.
_LINK = re.compile(
    r"<(?:!--(?:[^-]++|-(?!->))*+|[sS](?i:cript)(?:[^<]++|<(?!/(?i:script)))*+"
    r"|[aAfF](?:(?<=[aA])(?i:rea)?|(?<=[fF])(?i:rame))\s(?:[^<>]*?[\s\"'])??(?i:href|src)\s*+=\s*+"
    r"""("[^"]*+"|'[^'<]*+'|[^\s<>]++))""",
    re.ASCII,
)
_ENTITY = re.compile(r"&#?\w{1,8};")
_COOKIE_WORDS = ("piškot", "ookie", "kolačić", "çerez")
_COOKIE_NOTICE = re.compile(
    r"uporablja\w*\b.{0,60}piškotk|piškotk\w+ uporablja|(z uporabo|na uporabo|sprejmi\w*( vse)?) piškotk"
    r"|\b(uses?|using|use of|accept( all)?) cookies|korist\w+ kolačić|(verwende|nutz)\w+ cookies"
    r"|(utilizz|us)\w+ (i )?cookie|çerez\w* kullan",
    re.IGNORECASE,
)


def parse(html: str) -> HTMLTree:
    check_nesting(html)
    return parse_checked(html)


def parse_checked(html: str) -> HTMLTree:
    """Parse a page that has passed `parse` before, as every stored document has."""
    if len(html) < 8 * MANY_OPTIONS or count(html, "<option") + count(html, "<OPTION") < MANY_OPTIONS:
        return HTMLTree.parse(html)
    # At each option of a list with one choice, the parser looks through all the earlier ones.
    tree = HTMLTree.parse(_SINGLE_CHOICE.sub("<select multiple=while-parsed ", html))
    assert tree.document is not None
    for select in tree.document.query_selector_all("select[multiple=while-parsed]")[:]:
        select.delattr("multiple")
    return tree


def read_html(html: str, tree: HTMLTree) -> ExtractedText:
    document = tree.document
    assert document is not None
    text_of = TextReader().content
    # Without the slice, each step of the loop would start from the first element.
    highlights = [
        (element.tag not in ("b", "strong"), text_of(element)[:MAX_TITLE])
        for element in document.query_selector_all("h1,h2,h3,b,strong")[:MAX_MARKED]
    ]
    base = document.query_selector("base[href]") if contains(html, "<base") or contains(html, "<BASE") else None
    title = (tree.title or "").strip()
    if not title and (heading := document.query_selector("h1")) is not None:
        title = heading.text or ""
    main, rest = _main_and_rest(html, tree, title)
    return ExtractedText(
        title=title,
        main="\n".join(main),
        rest="\n".join(rest),
        headings=[text for is_heading, text in highlights if is_heading],
        bold=[text for is_heading, text in highlights if not is_heading],
        base=(base.getattr("href") or "") if base is not None else "",
        hrefs=[_href(written) for written in dict.fromkeys(_LINK.findall(html)) if written],
    )


def _href(written: str) -> str:
    href = written.strip("\"'").replace("\0", "\ufffd")
    # In an attribute, `&copy=1` is a parameter and not the sign.
    return _ENTITY.sub(lambda entity: unescape(entity[0]), href) if "&" in href else href


def _main_and_rest(html: str, tree: HTMLTree, title: str) -> tuple[list[str], list[str]]:
    whole = _lines(extract_plain_text(tree, list_bullets=False))
    if is_too_deep_to_weigh(html, tree):
        return whole, []
    text = extract_plain_text(
        tree, main_content=True, list_bullets=False, alt_texts=False, skip_elements=["body > header"]
    )
    main = _lines(text)
    if _names_cookies(text) and not _names_cookies(title.lower()):
        main = [line for line in main if not _is_cookie_notice(line)]
    if not main:
        return whole, []
    taken = set(main)
    return main, [line for line in dict.fromkeys(whole) if line not in taken]


def _names_cookies(text: str) -> bool:
    return any(map(text.__contains__, _COOKIE_WORDS))


def _is_cookie_notice(line: str) -> bool:
    return len(line) <= LONGEST_NOTICE and _names_cookies(line.lower()) and bool(_COOKIE_NOTICE.search(line))


def _lines(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.split("\n"))))
