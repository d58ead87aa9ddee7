"""Links to the search page."""

from django.urls import reverse


def search_path(query: str, sort: str = "relevance") -> str:
    return reverse("search", query={"q": query} if sort == "relevance" else {"q": query, "sort": sort})
