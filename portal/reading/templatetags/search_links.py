"""Template tags for a list of hits."""

from datetime import date

from django import template
from django.utils.formats import date_format

from portal.reading.search_paths import search_path
from portal.templatetags.portal import day
from search.query.builder import narrowed, term
from search.query.tree import MatchMode

register = template.Library()


@register.simple_tag
def within_site(query: str, site: str) -> str:
    return search_path(narrowed(query, term("host", site)), match=MatchMode.BEST)


@register.filter
def publication_day(published: str) -> str:
    """Show a year, a month or a day in ISO 8601 as the reader's language writes it."""
    try:
        first = date.fromisoformat(f"{published}-01-01"[:10])
    except ValueError:
        return published
    return {4: published, 7: date_format(first, "YEAR_MONTH_FORMAT")}.get(len(published)) or day(first)
