"""Limits on markup that takes the HTML parser, or the search for the main text, more than linear time."""

import re
from collections import defaultdict
from itertools import accumulate

from django.utils.translation import gettext as _
from resiliparse.parse.html import HTMLTree
from stringzilla import count

from ingest.exceptions import Refusal

MAX_DEPTH = 4000
MAX_PARSER_STEPS = 1_000_000_000
"""Tags times depth: for many a tag, the parser looks through all the open elements."""
MAX_REOPENED = 200_000
"""Elements such as `b` and `font` that the parser may make again, in each block after the one that left them open."""
MAX_ATTRIBUTES = 5000
MAX_WEIGHED = 200_000_000
"""Characters times depth: the search for the main text reads each `article`, `div` and `ul` whole."""
USUAL_DEPTH = 48
FEW_TAGS = 50_000
"""No nesting of this many tags takes the parser more than about a second."""

_UNPARSED = r"!--(?:[^-]++|-(?!->))*+|(?i:script)(?:[^<]++|<(?!/(?i:script)))*+"
_TAG = re.compile(rf"<(?:{_UNPARSED}|(/?)([a-zA-Z][a-zA-Z0-9-]*+)([^<>]*+))")
_WEIGHED_STARTS = [f"<{case(name)}" for name in ("article", "div", "ul") for case in (str.lower, str.upper, str.title)]
_WEIGHED_TAG = re.compile(rf"<(?:{_UNPARSED}|(/?)(article|div|ul)[ >])")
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
    is_deep = tags > FEW_TAGS or (tags > MAX_DEPTH and tags - 2 * count(html, "</") > MAX_DEPTH)
    may_reopen = tags * tags > 4 * MAX_REOPENED and _unclosed_formatting(html) * tags > MAX_REOPENED
    if is_deep or may_reopen or (len(html) > 20 * MAX_ATTRIBUTES and _LONG_TAG.search(html)):
        _check_tags(html, min(MAX_DEPTH, MAX_PARSER_STEPS // tags))


def _unclosed_formatting(html: str) -> int:
    """Estimate it by the commonest of those elements. Only those with attributes can pile up."""
    names = ("b", "font", "FONT")
    return sum(max(0, opened - count(html, f"</{name}>")) for name in names if (opened := count(html, f"<{name} ")))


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
    if len(html) <= 4 * max_depth or count(html, "<") <= max_depth or tree.body is None:
        return False
    if sum(count(html, start) for start in _WEIGHED_STARTS) <= max_depth:
        return False
    # The parser has closed every element, so its output tells the depth, and sooner than a walk over the nodes.
    steps = (-1 if closing else 1 for closing, name in _WEIGHED_TAG.findall(tree.body.html) if name)
    return max(accumulate(steps), default=0) > max_depth
