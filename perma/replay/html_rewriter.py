"""The rewriting of a page for the still view: no scripts, and every URL leads into the archive."""

import re
from collections.abc import Callable
from dataclasses import replace
from html import escape
from typing import Any

from django.utils.translation import gettext as _

from ingest.text.html import parse
from ingest.text.shadow_dom import open_shadow_roots, with_templates
from ingest.warc.urls import normal_url
from perma.replay.css_rewriter import rewrite_css
from perma.replay.fragments import is_route
from perma.replay.url_rewriter import NOWHERE, UrlRewriter, UrlRole, srcset_candidates

Node = Any
"""Resiliparse ships no types."""
Held = Callable[[set[str]], set[str]]
"""A function that returns which of the given URLs the archive holds."""

URL_ATTRIBUTES = {
    "href": {"a", "area", "image", "use", "feimage"},
    "xlink:href": {"a", "image", "use", "feimage"},
    "src": {"img", "input", "video", "audio", "source", "track", "embed", "iframe", "frame"},
    "poster": {"video"},
    "data": {"object"},
    "background": {"body", "table", "thead", "tbody", "tfoot", "tr", "td", "th"},
}
ROLES = {"a": UrlRole.LINK, "area": UrlRole.LINK, "iframe": UrlRole.FRAME, "frame": UrlRole.FRAME}
LAZY_PICTURES = {
    "src": ("data-src", "data-lazy-src", "data-original", "data-lazy"),
    "srcset": ("data-srcset", "data-lazy-srcset"),
}
"""The attributes in which lazy-loading scripts keep a picture's URL."""
SWITCHES = {"", "true", "false", "1", "0", "yes", "no", "lazy"}
"""Values of those attributes that only turn lazy loading on or off."""
DROPPED_ATTRIBUTES = {"integrity", "crossorigin", "ping", "action", "formaction", "manifest", "attributionsrc"}
DOCTYPE = re.compile(r"(?:\s|<\?[^>]*+>|<!--(?>.*?-->))*+(<!doctype[^>]*+>)", re.IGNORECASE | re.DOTALL)
REFRESH = re.compile(r"""\s*+[0-9.]++[\s;,]++(?:url\s*+=\s*+)?+(?:'([^']*)|"([^"]*)|(.+))""", re.IGNORECASE | re.DOTALL)
NOTICE_STYLE = "all:initial;display:block;padding:1em;font:1rem/1.5 sans-serif;color:#000;background:#fff3c4"
MAX_NESTED_DOCUMENTS = 3


def make_still(tree: Node, rewriter: UrlRewriter, held: Held, depth: int = 0) -> None:
    """Rewrite a parsed page in place."""
    own_url = normal_url(rewriter.base)
    if (base := tree.document.query_selector("base[href]")) is not None:
        rewriter = replace(rewriter, base=rewriter.absolute(base["href"]) or rewriter.base)
    forward = _refresh_target(tree, rewriter)
    if forward and normal_url(forward) != own_url:
        _add_refresh_link(tree, forward)
    open_shadow_roots(tree)
    for script in _all(tree, "script[src]"):
        rewriter.rewrite(script["src"], UrlRole.SCRIPT)
    for link in _all(tree, "link"):
        _rewrite_link(link, rewriter)
    # What any other template holds cannot be reached to be rewritten, and is shown only by scripts.
    for node in _all(tree, "script, base, meta[http-equiv], meta[charset], meta[name=referrer], template"):
        node.parent.remove_child(node)
    _choose_pictures(tree, rewriter, held)
    for style in _all(tree, "style"):
        style.text = rewrite_css(style.text, rewriter)
    for node in _all(tree, "*"):
        for name in node.attrs:
            if name in URL_ATTRIBUTES:
                if node.tag.lower() in URL_ATTRIBUTES[name]:
                    _rewrite_address(node, name, rewriter, own_url)
            elif name == "style":
                node[name] = rewrite_css(node[name], rewriter)
            elif name == "srcdoc":
                node[name] = _rewrite_srcdoc(node[name], rewriter, held, depth + 1)
            elif name in DROPPED_ATTRIBUTES or name.startswith("on"):
                node.delattr(name)


def serialised(tree: Node, source: str) -> str:
    """Serialise the tree with the source's doctype. The parser's own would take an old page out of quirks mode."""
    html = with_templates(tree.document.html)
    written, short = DOCTYPE.match(source), DOCTYPE.match(html)
    return html[: short.start(1)] + written[1] + html[short.end(1) :] if written and short else html


def _all(tree: Node, selector: str) -> list[Node]:
    return list(tree.document.query_selector_all(selector)[:])


def _rewrite_link(link: Node, rewriter: UrlRewriter) -> None:
    """Rewrite a stylesheet link and remove any other: hints such as `preconnect` reach the live web despite a CSP."""
    relations = link.getattr("rel", "").lower().split()
    is_preloaded = "preload" in relations and link.getattr("as") == "style" and link.hasattr("onload")
    if not (("stylesheet" in relations or is_preloaded) and link.hasattr("href")):
        link.parent.remove_child(link)
        return
    link["rel"] = "alternate stylesheet" if "alternate" in relations else "stylesheet"
    link["href"] = rewriter.rewrite(link["href"], UrlRole.STYLE)
    if "media" in link.getattr("onload", ""):
        link["media"] = "all"  # As the handler would have set it.


def _rewrite_address(node: Node, attribute: str, rewriter: UrlRewriter, own_url: str) -> None:
    reference, role = node[attribute].strip(), ROLES.get(node.tag, UrlRole.MEDIA)
    if role is UrlRole.LINK and (at := reference.find("#")) >= 0:
        if is_route(reference[at + 1 :]):  # Another route is another page, which a still view cannot turn into.
            reference = reference if at else own_url + reference
        elif at and _is_same(rewriter.absolute(reference) or "", own_url):
            reference = reference[at:]
    node[attribute] = address = rewriter.rewrite(reference, role)
    if role is UrlRole.LINK:
        # A sandboxed frame may not steer its neighbours, so each page opens under its own banner.
        node["target"] = "_self" if address.startswith("#") else "_top"
        if address == NOWHERE:
            node[attribute], node["target"] = "#", "_self"


def _is_same(url: str, normal: str) -> bool:
    """Tell whether a URL has this normal form. Normalising is slow, and of most URLs only moves the parameters."""
    tail = url.partition("://")[2].partition("/")[2].removesuffix("?")
    is_plain = "%" not in tail and "/." not in f"/{tail}"
    if is_plain and not all(map(normal.__contains__, re.split("[?&]", tail))):
        return False
    return normal_url(url) == normal


def _choose_pictures(tree: Node, rewriter: UrlRewriter, held: Held) -> None:
    """Keep only the captured candidates of each `srcset`: a crawler fetches just the one for its own screen."""
    for attribute, stand_ins in LAZY_PICTURES.items():
        for node in _all(tree, ", ".join(f"img[{name}], source[{name}]" for name in stand_ins)):
            values = (node.getattr(name, "") for name in stand_ins)
            if lazy := next((value for value in values if value.strip().lower() not in SWITCHES), None):
                node[attribute] = lazy
    choices = [(node, srcset_candidates(node["srcset"])) for node in _all(tree, "img[srcset], source[srcset]")]
    references = {url for node, sizes in choices for url, _descriptor in [*sizes, (node.getattr("src", ""), "")]}
    urls = {reference: rewriter.absolute(reference) for reference in references if reference}
    found = held(set(filter(None, urls.values())))
    usable = {reference for reference, url in urls.items() if url in found or reference.startswith("data:")}
    for node, sizes in choices:
        kept = [(url, descriptor) for url, descriptor in sizes if url in usable]
        node["srcset"] = ", ".join(f"{rewriter.rewrite(url, UrlRole.MEDIA)} {size}".strip() for url, size in kept)
        if kept and node.tag == "img" and node.getattr("src") not in usable:
            node["src"] = kept[0][0]


def _refresh_target(tree: Node, rewriter: UrlRewriter) -> str | None:
    for meta in _all(tree, "meta[http-equiv][content]"):
        found = REFRESH.match(meta["content"]) if meta["http-equiv"].strip().lower() == "refresh" else None
        if found and meta.parent.tag != "noscript":
            return rewriter.absolute(found[1] or found[2] or found[3] or "")
    return None


def _add_refresh_link(tree: Node, url: str) -> None:
    """Add a link to a meta refresh's target, since a sandbox without scripts does not follow the refresh."""
    if tree.body is None:
        return
    notice = tree.create_element("p")
    notice["style"] = NOTICE_STYLE
    link = f'<a href="{escape(url)}" style="color:#003a8c;text-decoration:underline">{escape(url)}</a>'
    notice.html = f"{escape(_('This page sent its readers on to:'))} {link}"
    tree.body.prepend(notice)


def _rewrite_srcdoc(html: str, rewriter: UrlRewriter, held: Held, depth: int) -> str:
    if depth > MAX_NESTED_DOCUMENTS:
        return ""
    tree = parse(html)
    make_still(tree, rewriter, held, depth)
    return serialised(tree, html)
