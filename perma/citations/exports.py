"""A cited work as BibTeX, RIS, CSL-JSON, a Robust Link and meta tags."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any
from urllib.parse import quote

from ingest.warc.urls import URL_PUNCTUATION
from perma.citations.works import CitedWork

TEX = {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    # BibTeX counts even escaped braces, so one alone would swallow the fields after it.
    "{": r"\textbraceleft{}", "}": r"\textbraceright{}",
    **{special: f"\\{special}" for special in "&%$#_"},
}  # fmt: skip


def bibtex(work: CitedWork) -> str:
    """Write an entry that both BibTeX and biblatex read."""
    authors = [
        _tex(name.inverted) if name.given and name.inverted.count(",") == 1 else f"{{{_tex(name.direct)}}}"
        for name in work.authors
    ]
    url = quote(work.url, safe=URL_PUNCTUATION)
    fields = {
        "author": " and ".join(authors),
        "title": f"{{{_tex(work.title)}}}",
        "organization": f"{{{_tex(work.site)}}}",
        "publisher": work.publisher and f"{{{_tex(work.publisher)}}}",
        "year": "".join(map(str, work.issued[:1])),
        "date": work.issued_iso,
        "url": work.link,
        "urldate": work.captured.isoformat(),
        "howpublished": f"\\url{{{url}}}",
        "note": f"{_tex(work.archive)}, {work.captured.isoformat()}: \\url{{{work.link}}}",
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@misc{{{work.code},\n{lines}}}\n"


def ris(work: CitedWork) -> str:
    lines = [
        ("TY", "ELEC"),
        ("TI", work.title),
        *(("AU", name.inverted) for name in work.authors),
        ("T2", work.site),
        ("PB", work.publisher),
        ("PY", "".join(map(str, work.issued[:1]))),
        ("DA", work.issued_iso.replace("-", "/")),
        ("LA", work.language),
        ("UR", work.link),
        ("Y2", f"{work.captured:%Y/%m/%d}"),
        ("DB", work.archive),
        ("AN", work.code),
        ("N1", work.url),
    ]
    return "".join(f"{tag}  - {' '.join(value.split())}\r\n" for tag, value in lines if value) + "ER  - \r\n"


def csl_item(work: CitedWork) -> dict[str, Any]:
    item = {
        "id": work.code,
        "type": "webpage",
        "title": work.title,
        "author": [
            {"family": author.family, "given": author.given} if author.given else {"literal": author.family}
            for author in work.authors
        ],
        "container-title": work.site,
        "publisher": work.publisher,
        "issued": {"date-parts": [list(work.issued)]} if work.issued else None,
        "accessed": {"date-parts": [[work.captured.year, work.captured.month, work.captured.day]]},
        "language": work.language,
        "URL": work.link,
        "archive": work.archive,
        "archive_location": work.code,
        "note": work.url,
    }
    return {name: value for name, value in item.items() if value}


def robust_link(work: CitedWork) -> str:
    """Write an anchor that follows the Robust Links specification."""
    original = f'data-originalurl="{escape(work.url)}" data-versiondate="{work.captured.isoformat()}"'
    return f'<a href="{escape(work.url)}" {original} data-versionurl="{escape(work.link)}">{escape(work.title)}</a>'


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


EXPORTS = {
    "bib": CitationFormat(
        "BibTeX", "application/x-bibtex; charset=utf-8", lambda works: "\n".join(map(bibtex, _all(works)))
    ),
    "ris": CitationFormat(
        "RIS", "application/x-research-info-systems; charset=utf-8", lambda works: "".join(map(ris, _all(works)))
    ),
    "json": CitationFormat(
        "CSL-JSON",
        "application/vnd.citationstyles.csl+json",
        lambda works: json.dumps(list(map(csl_item, _all(works))), ensure_ascii=False, indent=2),
    ),
}
"""The formats by file extension."""


def _all(works: Sequence[CitedWork] | CitedWork) -> Sequence[CitedWork]:
    return [works] if isinstance(works, CitedWork) else works


def _tex(text: str) -> str:
    return re.sub(r"[\\~^{}&%$#_]", lambda found: TEX[found[0]], " ".join(text.split()))
