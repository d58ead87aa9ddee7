"""The search engines: embedded Tantivy, or an Elasticsearch or OpenSearch server."""

from django.conf import settings

from search.engines.interface import SearchEngine


def current_engine() -> SearchEngine:
    if settings.HRAMBA_SEARCH_URL:
        from search.engines.elasticsearch import ServerEngine

        return ServerEngine(settings.HRAMBA_SEARCH_URL)
    from search.engines.tantivy import TantivyEngine

    return TantivyEngine(settings.HRAMBA_HOME / "index")
