"""Links to the search page."""

from contextlib import suppress

from django.urls import reverse

from ingest.exceptions import Refusal
from search.query.parser import parse
from search.query.tree import MatchMode


def search_path(query: str, sort: str = "relevance", match: MatchMode = MatchMode.ALL) -> str:
    """Link to a search. The page's own default is `best`, so `all` is named where it would find something else."""
    options = {} if sort == "relevance" else {"sort": sort}
    with suppress(Refusal):
        if match is MatchMode.ALL and parse(query).loose:
            options["match"] = match
    return reverse("search", query={"q": query, **options})
