"""The element that a pinpoint names, and an anchor by which a browser without scripts scrolls to it."""

from urllib.parse import unquote

from ingest.text.nodes import Node
from ingest.text.shadow_dom import SHADOW_ROOT, open_shadow_roots

ID_PREFIXES = ("", "user-content-")
"""Code forges put the second before each id in a README, and take it off by a script."""
TABLE_PARTS = {"thead", "tbody", "tfoot", "tr", "td", "th"}


def find_pinpoint(tree: Node, pinpoint: str) -> Node | None:
    """Return the element with this id, or else the anchor with this name, also inside shadow roots."""
    if not pinpoint:
        return None
    open_shadow_roots(tree)
    named = {anchor["name"]: anchor for anchor in reversed(tree.document.query_selector_all("a[name]")[:])}
    named |= {element["id"]: element for element in reversed(tree.document.query_selector_all("[id]")[:])}
    names = (prefix + name for prefix in ID_PREFIXES for name in (pinpoint, unquote(pinpoint)))
    return next((named[name] for name in names if name in named), None)


def anchor_at(tree: Node, element: Node, name: str) -> None:
    """Make `#name` lead to the element.

    A fragment finds nothing inside a shadow root, so the anchor stays outside and is shown there through slots.
    """
    root = element.closest(SHADOW_ROOT)
    if root is None and name in (element.getattr("id"), element.getattr("name")):
        return
    if element.tag in TABLE_PARTS:
        cell = element if element.tag in ("td", "th") else element.query_selector("td, th")
        place = (element if cell is None else cell).prepend
    else:
        place = element.before
    outlet = ""
    while True:
        node = tree.create_element("span" if root is None else "slot")
        if outlet:
            node["slot"] = outlet
        place(node)
        if root is None:
            node["id"], node["style"] = name, "display:block;position:absolute;scroll-margin:2em"
            return
        node["name"] = outlet = f"hramba-{name}"
        place, root = root.parent.append_child, root.parent.closest(SHADOW_ROOT)
