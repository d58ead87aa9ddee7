"""Cached compilation of XPath and CSS selectors. An invalid one is refused with the reason."""

import re
from functools import lru_cache
from typing import Any

from cssselect import HTMLTranslator, SelectorError
from django.utils.translation import gettext as _
from lxml import etree

from ingest.exceptions import Refusal

Node = Any
"""An lxml element."""

STRINGS = re.compile(r"""("[^"]*"|'[^']*')""")
FUNCTIONS = (
    "last position count id local-name namespace-uri name string concat starts-with contains substring-before "
    "substring-after substring string-length normalize-space translate boolean not true false lang number sum floor "
    "ceiling round text node comment processing-instruction and or div mod"
)
CSS_PART = re.compile(r"::(?:text|attr\(\s*([A-Za-z_][\w.-]*)\s*\))\s*$")


@lru_cache(maxsize=4096)
def xpath(path: str) -> etree.XPath:
    """Compile an XPath. A leading `//` is relative to the context node, so that it works in repeated elements."""
    pieces = STRINGS.split(path)
    # lxml reports an unknown function only when evaluation reaches it.
    for name in re.findall(r"(?<![\w.-])([A-Za-z_][\w.-]*)\s*\(", " ".join(pieces[::2])):
        if name not in FUNCTIONS.split():
            raise _invalid_xpath(path, _("XPath 1.0 has no function %s()") % name)
    pieces[::2] = [_relative(piece, first=at == 0) for at, piece in enumerate(pieces[::2])]
    try:
        compiled = etree.XPath("".join(pieces), regexp=False, smart_strings=False)
        compiled(etree.Element("html"))
    except (etree.XPathError, ValueError) as error:
        raise _invalid_xpath(path, str(error)) from None
    return compiled


@lru_cache(maxsize=4096)
def css(selector: str) -> etree.XPath:
    """Compile a CSS selector. A final `::attr(name)` selects an attribute in place of the text."""
    part = CSS_PART.search(selector)
    try:
        path = HTMLTranslator().css_to_xpath(selector[: part.start()] if part else selector)
        compiled = etree.XPath(f"({path})/@{part[1]}" if part and part[1] else path, smart_strings=False)
        compiled(etree.Element("html"))
    except (SelectorError, etree.XPathError, RecursionError, ValueError) as error:
        message = _("“%(path)s” is not a CSS selector that can be used: %(reason)s.")
        raise Refusal(message % {"path": selector[:200], "reason": str(error)[:200].rstrip(".")}) from None
    return compiled


def select(compiled: etree.XPath, node: Node) -> list[Node | str]:
    try:
        found = compiled(node)
    except etree.XPathError as error:
        raise _invalid_xpath(compiled.path, str(error)) from None
    if isinstance(found, list):
        return [result for result in found if not isinstance(result, tuple)]
    if isinstance(found, bool):
        return [str(found).lower()]
    if isinstance(found, float):
        return [] if found != found else [f"{found:.15g}"]
    return [found]


def _invalid_xpath(path: str, reason: str) -> Refusal:
    return Refusal(_("“%(path)s” is not a valid XPath: %(reason)s.") % {"path": path[:200], "reason": reason})


def _relative(piece: str, *, first: bool) -> str:
    return re.sub(rf"({'^|' * first}[(|,])(\s*)//", r"\1\2descendant-or-self::node()/", piece)
