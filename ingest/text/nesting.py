"""Limits on markup that takes the HTML parser, or the search for the main text, more than linear time."""

import re
from collections import defaultdict

from django.utils.translation import gettext as _
from resiliparse.parse.html import HTMLTree
from stringzilla import count

from ingest.exceptions import Refusal
from ingest.text.nodes import Node, inherited

MAX_DEPTH = 4000
MAX_PARSER_STEPS = 1_000_000_000
"""Tags times depth: for many a tag, the parser looks through all the open elements."""
MAX_REOPENED = 200_000
"""Elements such as `b` and `font` that the parser may make again, in each block after the one that left them open."""
MAX_ATTRIBUTES = 5000
MAX_WEIGHED = 100_000_000
"""Characters times depth: the search for the main text reads each of `WEIGHED` whole, to weigh its links."""
USUAL_DEPTH = 48
FEW_TAGS = 20_000
FEW_STEPS = 2_000_000
"""Tags times unclosed tags, below which a page is not looked at."""
WEIGHED = ("article", "div", "ul")

_UNPARSED = r"!--(?:[^-]++|-(?!->))*+|(?i:script)(?:[^<]++|<(?!/(?i:script)))*+"
_TAG = re.compile(rf"<(?:{_UNPARSED}|(/?)([a-zA-Z][a-zA-Z0-9-]*+)([^<>]*+))")
_LONG_TAG = re.compile(rf"<[a-zA-Z][^>]{{{4 * MAX_ATTRIBUTES}}}")
_VALUE = re.compile(r"""=\s*+(?:"[^"]*+"?|'[^']*+'?)""")
_NEVER_NESTED = frozenset({
    "a", "area", "base", "body", "br", "col", "dd", "dt", "embed", "head", "hr", "html", "img", "input", "li", "link",
    "meta", "option", "p", "param", "source", "tbody", "td", "th", "tr", "track", "wbr",
})  # fmt: skip
_SHAPES = frozenset({"circle", "ellipse", "line", "path", "polygon", "polyline", "rect", "stop", "use"})
_FORMATTING = frozenset({"b", "big", "code", "em", "font", "i", "s", "small", "strike", "strong", "tt", "u"})
_BLOCKS = frozenset({"p", "li", "div", "dd", "dt"})


def check_nesting(html: str) -> None:
    """Refuse a page whose parsing would take many seconds. Most pages have too few tags to be looked at."""
    tags = count(html, "<")
    is_large = tags > FEW_TAGS or (tags * tags > FEW_STEPS and tags * (tags - 2 * count(html, "</")) > FEW_STEPS)
    if is_large or (len(html) > 20 * MAX_ATTRIBUTES and _LONG_TAG.search(html)):
        _check_tags(html, min(MAX_DEPTH, MAX_PARSER_STEPS // tags))


def _check_tags(html: str, max_depth: int) -> None:
    opened: list[str] = []
    formatting = _UnclosedFormatting()
    for closing, written, rest in _TAG.findall(html):
        name = written.lower()
        if len(rest) > 2 * MAX_ATTRIBUTES and len(_VALUE.sub(" ", rest).split()) > MAX_ATTRIBUTES:
            raise Refusal(_("An element of the page has more than %(limit)d attributes.") % {"limit": MAX_ATTRIBUTES})
        formatting.see(name, rest, closing=bool(closing))
        if name in ("td", "th") and "table" in opened[-32:]:  # A cell closes what the one before it left open.
            while opened[-1] != "table":
                opened.pop()
        if not name or name in _NEVER_NESTED or (name in _SHAPES and rest.endswith("/")):
            continue
        if not closing:
            opened.append(name)
            if len(opened) > max_depth:
                raise Refusal(_("The page's elements are nested more than %(limit)d deep.") % {"limit": max_depth})
        elif name in opened[-32:]:
            while opened.pop() != name:
                pass


class _UnclosedFormatting:
    """The formatting elements that are open. Of those with the same attributes, the parser keeps only a few."""

    def __init__(self) -> None:
        self._open: dict[str, dict[str, None]] = defaultdict(dict)
        self._count = self._reopened = 0

    def see(self, name: str, attributes: str, *, closing: bool) -> None:
        if name in _FORMATTING:
            alike = self._open[name]
            self._count -= len(alike)
            if not closing:
                alike[attributes] = None
            elif alike:
                alike.popitem()
            self._count += len(alike)
        elif name in ("td", "th"):
            self._open.clear()
            self._count = 0
        elif name in _BLOCKS and not closing and self._count > USUAL_DEPTH:
            self._reopened += self._count
            if self._reopened > MAX_REOPENED:
                raise Refusal(_("The page's elements are nested more than %(limit)d deep.") % {"limit": USUAL_DEPTH})


def is_too_deep_to_weigh(html: str, tree: HTMLTree) -> bool:
    """Tell whether the search for the main text would read the page too many times over."""
    max_depth = max(USUAL_DEPTH, MAX_WEIGHED // (len(html) + 1))
    if len(html) <= 4 * max_depth or tree.body is None:
        return False
    if sum(count(html, f"<{case(tag)}") for tag in WEIGHED for case in (str.lower, str.upper, str.title)) <= max_depth:
        return False
    depths: dict[Node, int] = {}
    return any(
        inherited(node, depths, 0, lambda element, outer: outer + (element.tag in WEIGHED)) > max_depth
        for node in tree.body.query_selector_all(",".join(WEIGHED))[:]
    )
