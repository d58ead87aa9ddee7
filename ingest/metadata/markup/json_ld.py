"""JSON-LD, as publishers write it: its syntax errors are repaired, and its contexts are not read."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ingest.metadata.markup.items import MarkupItem
from ingest.text.nodes import Tree

MAX_JSON = 1_000_000
MAX_DEPTH = 20
JSON_WRAPPING = re.compile(r"\A\s*+(?://|/\*)?\s*+(?:<!\[CDATA\[|<!--)\s*+(?:\*/)?")
STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*+"?)|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)


def json_ld_blocks(tree: Tree) -> list[Any]:
    """Parse each JSON-LD script. Common syntax errors are repaired, and a block past repair is skipped."""
    blocks = []
    for node in tree.document.query_selector_all('script[type*="ld+json" i]')[:100]:
        text = JSON_WRAPPING.sub("", node.text[:MAX_JSON]).strip()
        for repair in (str, _repair_json):
            try:
                blocks.append(json.JSONDecoder(strict=False).raw_decode(repair(text))[0])
                break
            except (ValueError, RecursionError):
                continue
    return blocks


def _repair_json(text: str) -> str:
    text = re.sub(r"\A[^[{]*", "", STRING_OR_COMMENT.sub(lambda found: found[1] or "", text))
    return re.sub(r",\s{0,200}(?=[]}])", "", re.sub(r'\\(?![\\"/bfnrtu])', "", text))


def json_ld_items(tree: Tree) -> list[MarkupItem]:
    """Return the top-level items. `@id` references are resolved, so items can form a cycle."""
    named: dict[str, MarkupItem] = {}

    def read(value: Any, depth: int) -> Iterator[str | MarkupItem]:
        if depth > MAX_DEPTH or value is None:
            return
        if isinstance(value, list):
            for member in value[:200]:
                yield from read(member, depth + 1)
        elif not isinstance(value, dict):
            yield str(value)
        elif keyword := next((key for key in ("@value", "@list", "@set") if key in value), None):
            yield from read(value[keyword], depth + 1)
        else:
            identity = str(value.get("@id") or "")
            item = named.setdefault(identity, MarkupItem(id=identity)) if identity else MarkupItem()
            # Some publishers give the page, its article and its author one `@id`.
            if item.types and "@type" in value and len(value) > 2:
                item = MarkupItem(id=identity)
            item.types += [name for name in read(value.get("@type"), depth + 1) if isinstance(name, str)]
            for name, inner in value.items():
                if not name.startswith("@"):
                    item.properties[name] = [inner] if isinstance(inner, str) else list(read(inner, depth + 1))
            yield item
            yield from read(value.get("@graph"), depth + 1)

    return [item for item in read(json_ld_blocks(tree), 0) if isinstance(item, MarkupItem)]
