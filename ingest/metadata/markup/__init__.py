"""The reader of a page's embedded markup: meta tags, JSON-LD, Microdata, RDFa and Microformats.

Drafts, templates and graphs all use it, on the tree that the page was parsed into. Nothing is ever fetched.
"""

from ingest.metadata.markup.items import MarkupItem, MarkupValue
from ingest.metadata.markup.json_ld import MAX_DEPTH, json_ld_blocks, json_ld_items
from ingest.metadata.markup.meta import meta_tags
from ingest.metadata.markup.microdata import microdata_items
from ingest.metadata.markup.microformats import microformat_item, microformat_items
from ingest.metadata.markup.rdfa import rdfa_items
from ingest.text.nodes import Node, Tree, present

__all__ = [
    "MAX_DEPTH",
    "MarkupItem",
    "MarkupValue",
    "Node",
    "Tree",
    "json_ld_blocks",
    "json_ld_items",
    "meta_tags",
    "microdata_items",
    "microformat_item",
    "microformat_items",
    "present",
    "rdfa_items",
]
