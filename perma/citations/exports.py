"""Cited works as BibTeX, RIS and CSL-JSON, and one work as a Robust Link and meta tags."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from ingest.metadata.names.parser import AuthorName
from perma.citations.bibtex import bibtex
from perma.citations.works import CitedWork

__all__ = ["EXPORTS", "bibtex", "csl_item", "meta_tags", "ris", "robust_link"]


def ris(work: CitedWork, key: str = "") -> str:
    lines = [
        ("TY", "ELEC"),
        ("TI", work.title),
        *(("AU", _ris_name(name)) for name in work.authors),
        ("T2", work.site),
        ("PB", work.publisher),
        ("PY", "".join(map(str, work.issued[:1]))),
        ("DA", work.issued_iso.replace("-", "/")),
        ("LA", work.language),
        ("UR", work.cited_link),
        ("Y2", f"{work.captured:%Y/%m/%d}"),
        ("DB", work.archive),
        ("AN", work.code),
        ("N1", work.cited_url),
        ("N1", work.quote),
        ("ID", key or work.code),
    ]
    return "".join(f"{tag}  - {' '.join(value.split())}\r\n" for tag, value in lines if value) + "ER  - \r\n"


def csl_item(work: CitedWork) -> dict[str, Any]:
    """Return a CSL-JSON item. Its `URL` is the permanent link, which every style that prints an address then gives.

    The original address is the page's place in the archive, since styles print `archive_location`, but not `note`.
    """
    item = {
        "id": work.code,
        "type": "webpage",
        "title": work.title,
        "author": list(map(_csl_name, work.authors)),
        "container-title": work.site,
        "publisher": work.publisher,
        "issued": {"date-parts": [list(work.issued)]} if work.issued else None,
        "accessed": {"date-parts": [[work.captured.year, work.captured.month, work.captured.day]]},
        "language": work.language,
        "URL": work.cited_link,
        "archive": work.archive,
        "archive_location": work.cited_url,
        "note": work.cited_url,
        "annote": work.quote,
    }
    return {name: value for name, value in item.items() if value}


def robust_link(work: CitedWork) -> str:
    """Write an anchor that follows the Robust Links specification."""
    url, link = escape(work.cited_url), escape(work.passage_link)
    original = f'data-originalurl="{url}" data-versiondate="{work.captured.isoformat()}"'
    return f'<a href="{url}" {original} data-versionurl="{link}">{escape(work.title)}</a>'


def meta_tags(work: CitedWork) -> list[tuple[str, str]]:
    """Return the meta tags that Zotero reads from a page's head."""
    tags = [
        ("z:itemType", "webpage"),
        ("citation_title", work.title),
        *(("citation_author", name.inverted) for name in work.authors),
        ("citation_publication_date", work.issued_iso.replace("-", "/")),
        ("citation_language", work.language),
        ("citation_public_url", work.link),
        ("og:site_name", work.site),
        ("DC.title", work.title),
        ("DC.publisher", work.publisher),
        ("DC.identifier", work.link),
        ("DC.source", work.url),
    ]
    return [(name, content) for name, content in tags if content]


@dataclass(frozen=True, slots=True)
class CitationFormat:
    name: str
    media_type: str
    write: Callable[[Sequence[CitedWork]], str]


def _with_keys(works: Sequence[CitedWork]) -> Iterator[tuple[CitedWork, str]]:
    """Give each work its code as its key. Further pinpoints of one link are CODE-2, CODE-3 and so on."""
    seen: Counter[str] = Counter()
    for work in works:
        seen[work.code] += 1
        yield work, work.code if seen[work.code] == 1 else f"{work.code}-{seen[work.code]}"


def _bibtex_file(works: Sequence[CitedWork]) -> str:
    return "\n".join(bibtex(work, key) for work, key in _with_keys(works))


def _ris_file(works: Sequence[CitedWork]) -> str:
    return "".join(ris(work, key) for work, key in _with_keys(works))


def _csl_file(works: Sequence[CitedWork]) -> str:
    return json.dumps([csl_item(work) | {"id": key} for work, key in _with_keys(works)], ensure_ascii=False, indent=2)


EXPORTS = {
    "bib": CitationFormat("BibTeX", "application/x-bibtex; charset=utf-8", _bibtex_file),
    "ris": CitationFormat("RIS", "application/x-research-info-systems; charset=utf-8", _ris_file),
    "json": CitationFormat("CSL-JSON", "application/vnd.citationstyles.csl+json", _csl_file),
}
"""The formats by file extension."""


def _csl_name(name: AuthorName) -> dict[str, str]:
    if not name.given:
        return {"literal": name.family}
    return {"family": name.family, "given": name.given} | ({"suffix": name.generation} if name.generation else {})


def _ris_name(name: AuthorName) -> str:
    """Write a name for RIS, where a comma would split a body into a surname and given names."""
    return name.inverted if name.given else name.family.replace(",", "")
