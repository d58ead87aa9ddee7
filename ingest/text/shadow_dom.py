"""Declarative shadow DOM in a parsed page. The parser hides what a `template` holds, so it is parsed again."""

import re

from ingest.text.nodes import Node, Tree

SHADOW_ROOT = "hramba-shadow-root"
"""The element that stands for an opened `<template shadowrootmode>`."""
MAX_DEPTH = 40
MAX_REPARSED = 200_000_000
"""Characters: a root is parsed once more for each root around it."""

_TEMPLATE = "template[shadowrootmode]"
_OPENING_TAG = re.compile(r'<(?:[^>"]++|"[^"]*+")*+>')
_FIRST_TAG = re.compile(r"(?:[^<]++|<!--.*?-->|<style\b.*?</style>|<link\b)*+<(\w+)", re.DOTALL)
_PARENTS = {"td": "tr", "th": "tr", "tr": "tbody", "tbody": "table", "thead": "table", "caption": "table"}
"""The parser drops these elements anywhere else, but a shadow root may begin with them."""


def open_shadow_roots(tree: Tree) -> list[Node]:
    """Replace each shadow root's template by an element that holds its nodes. Return all roots, the outer first.

    A root past the limits is removed, so that none stays out of reach.
    """
    left = MAX_REPARSED
    waiting = [(template, 1) for template in tree.document.query_selector_all(_TEMPLATE)[:]]
    while waiting:
        template, depth = waiting.pop()
        markup = _OPENING_TAG.sub("", template.html, count=1).removesuffix("</template>")
        left -= len(markup)
        if depth <= MAX_DEPTH and left >= 0:
            root = _root_of(tree, markup)
            root["shadowrootmode"] = template["shadowrootmode"]
            template.parent.insert_before(root, template)
            waiting += [(inner, depth + 1) for inner in root.query_selector_all(_TEMPLATE)[:]]
        template.parent.remove_child(template)
    return list(tree.document.query_selector_all(SHADOW_ROOT)[:])


def with_templates(html: str) -> str:
    """Turn the opened roots of a serialised page back into templates."""
    return html.replace(f"<{SHADOW_ROOT} ", "<template ").replace(f"</{SHADOW_ROOT}>", "</template>")


def shown_children(roots: list[Node]) -> dict[Node, list[Node]]:
    """Return the nodes that each host and each filled slot shows in place of its own children."""
    shown: dict[Node, list[Node]] = {}
    slots: dict[tuple[Node, str], Node] = {}
    hosts = {root.parent: root for root in reversed(roots)}
    for slot in roots[0].owner_document.query_selector_all("slot")[:] if roots else ():
        slots.setdefault((slot.closest(SHADOW_ROOT), slot.getattr("name", "")), slot)
    for host, root in hosts.items():
        shown[host] = [root]
        for child in host.child_nodes[:]:
            name = "" if child.tag.startswith("#") else child.getattr("slot", "")
            if child != root and child.tag != "#comment" and (slot := slots.get((root, name))) is not None:
                shown.setdefault(slot, []).append(child)
    return shown


def flatten(tree: Tree) -> None:
    """Put each node where a browser shows it, so that the page's text reads in order."""
    roots = open_shadow_roots(tree)
    shown = shown_children(roots)
    for parent in shown:
        for child in parent.child_nodes[:]:
            # A script may hold the page's metadata.
            if child.tag not in (SHADOW_ROOT, "script", "meta"):
                parent.remove_child(child)
    for parent, children in shown.items():
        for child in children:
            if child.tag != SHADOW_ROOT:
                parent.append_child(child)
    for root in roots:  # Only its style says whether a host is a block, so its words are kept from their neighbours.
        root.prepend(tree.create_text_node(" "))
        root.append_child(tree.create_text_node(" "))


def _root_of(tree: Tree, markup: str) -> Node:
    first = _FIRST_TAG.match(markup)
    parsed = tree.create_element(_PARENTS.get(first[1] if first else "", "div"))
    parsed.inner_html = markup
    root = tree.create_element(SHADOW_ROOT)
    for child in parsed.child_nodes[:]:
        root.append_child(child)
    return root
