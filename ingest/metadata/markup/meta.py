"""A page's meta tags."""

from ingest.text.nodes import MAX_NODES, Tree


def meta_tags(tree: Tree) -> dict[str, list[str]]:
    """Return the meta tags' contents by lower-case `name`, `property` or `http-equiv`."""
    tags: dict[str, list[str]] = {}
    for node in tree.document.query_selector_all("meta[content]")[:MAX_NODES]:
        name, other = node.getattr("name"), node.getattr("property")
        names = f"{name or ''} {other or ''}" if name or other else node.getattr("http-equiv") or ""
        if content := node.getattr("content").strip():
            for key in set(names.lower().split()):
                tags.setdefault(key, []).append(content)
    return tags
