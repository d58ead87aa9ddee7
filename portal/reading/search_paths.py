"""Links to the search page."""

from urllib.parse import urlencode

from django.urls import reverse


def search_path(query: str, sort: str = "relevance") -> str:
    return f"{reverse('search')}?{urlencode({'q': query} | ({} if sort == 'relevance' else {'sort': sort}))}"
