"""What a list gives to its author and to its readers alike: the bibliography, and its files."""

import hashlib
from collections.abc import Sequence
from typing import Any

from django.core.cache import cache
from django.http import HttpRequest, HttpResponseBase
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from ingest.exceptions import Refusal
from perma.citations.csl.style_files import added_styles
from perma.citations.exports import EXPORTS
from perma.citations.styles import LANGUAGES, Citation, bibliography, styles
from perma.citations.works import CitedWork
from perma.lists.listings import Listing
from portal.common.cache import CACHE_SECONDS
from portal.common.downloads import download

DEFAULT_STYLE = "apa"


def bibliography_context(request: HttpRequest, listing: Listing) -> dict[str, Any]:
    """Return the context of `citing/bibliography.html`, in the style and language that the request names."""
    asked = (request.GET.get("citation"), get_language(), "en")
    language, style = next(code for code in asked if code in LANGUAGES), request.GET.get("style") or DEFAULT_STYLE
    # A printed address may name a style that the library has since removed.
    unknown, style = ("", style) if style in styles() else (style, DEFAULT_STYLE)
    citations = cached_bibliography(listing.works, style, language)
    return {
        "listing": listing,
        "references": [(citation, listing.sources[citation.position]) for citation in citations],
        "styles": styles(),
        "style": style,
        "unknown_style": unknown,
        "citation_language": language,
        "exports": EXPORTS,
    }


def cached_bibliography(works: Sequence[CitedWork], style: str, language: str) -> list[Citation]:
    """Format the works. The cache's key is their content, so it never shows what has changed or closed."""
    if style not in styles():
        message = _("There is no citation style “%(style)s”. Choose one of: %(styles)s.")
        raise Refusal(message % {"style": style[:50], "styles": ", ".join(styles())})
    content = ascii((works, style, added_styles().get(style), language))
    key = f"bibliography-{hashlib.sha256(content.encode()).hexdigest()}"
    citations: list[Citation] | None = cache.get(key)
    if citations is None:
        cache.set(key, citations := bibliography(works, style, language), CACHE_SECONDS)
    return citations


def bibliography_file(listing: Listing, name: str, extension: str) -> HttpResponseBase:
    export = EXPORTS[extension]
    return download(f"{name}.{extension}", export.write(listing.works), export.media_type)
