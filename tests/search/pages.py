"""Small pages for searching, named by the last part of their address."""

from tests import warcs


def html(text, title="", head="", rest=""):
    return f"<html><head><title>{title}</title>{head}</head><body><nav>{rest}</nav><main><p>{text}</p></main></body>"


def page(name, text, *, time=warcs.TIME, **parts):
    return warcs.response(name if "://" in name else f"https://primer.example/{name}", html(text, **parts), time=time)


def names(results):
    return [hit.url.removeprefix("https://primer.example/") for hit in results.hits]


def found(archive, queries, **options):
    """What each query finds, to compare with a table of what it should."""
    return {query: " ".join(sorted(names(archive.search(query, limit=100, **options)))) for query in queries}


def counts(results, facet):
    return {value.value: value.count for value in results.facets[facet]}
