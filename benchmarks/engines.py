"""Do the engines agree? The same 200 queries on a real crawl, on Tantivy and on each server that is running."""

import os
import random
import secrets

from benchmarks.setup import print_table, shared_data, start_django

QUERIES = 200
SHAPES = (
    "{a}", "{plain}", "{a} {far}", '"{a} {b}"', '"{a} {b} {c}"', '"{c} {a}"~3', '"{a} {d} {b}"~5', "{a} OR {other}",
    "{a} -{other}", "({a} OR {other}) {far}", "{start}*", "={a}", "title:{title}", "{a} site:{site}", "site:{site}",
    "{far} lang:{language} type:{kind}", "{a} from:{year} to:{year}", '{far} -"{other} {a}"', "url:{url}", '="{a} {b}"',
)  # fmt: skip


def varied_queries() -> list[str]:
    """Each is made of the words of one page, chosen with a fixed seed."""
    from ingest.archive.models import Document
    from ingest.text.analysis import fold
    from ingest.text.content import Content

    chance = random.Random(1)
    ids = list(Document.objects.order_by("id").values_list("id", flat=True))
    queries: dict[str, None] = {}
    other = "vlada"
    while len(queries) < QUERIES:
        document = Document.objects.get(id=chance.choice(ids))
        content = Content.unpack(document.content)
        words, title = content.main.forms.split(), content.title.forms.split()
        starts = [at for at, word in enumerate(words[:-4]) if len(word) > 3 and content.main.flags[at]]
        if not (starts and title):
            continue
        at, far = chance.choice(starts), words[chance.choice(starts)]
        values = dict(zip("abcd", words[at : at + 4], strict=True)) | {
            "plain": fold(words[at]), "start": words[at][:4], "far": far, "other": other, "title": chance.choice(title),
            "site": document.site, "language": document.language, "kind": document.kind, "url": document.url,
            "year": str(document.captures.earliest("time").time.year),
        }  # fmt: skip
        shape = SHAPES[len(queries) % len(SHAPES)]
        query = shape.format(**values)
        queries[f"{query} {far}" if query in queries else query] = None
        other = far
    return list(queries)


def answers(queries: list[str]) -> list[list[str]]:
    """All the addresses that each query finds, in order."""
    from ingest.access import Policy
    from ingest.archive.models import Document
    from search.results.scopes import documents_in

    policy, urls = Policy.load(), dict(Document.objects.values_list("id", "url"))
    return [[urls[pk] for pk in documents_in(query, policy)] for query in queries]


def top_ten_overlap(ours: list[list[str]], theirs: list[list[str]]) -> float:
    shares = [len(set(a[:10]) & set(b[:10])) / len(a[:10]) for a, b in zip(ours, theirs, strict=True) if a]
    return sum(shares) / len(shares)


def main() -> None:
    start_django()
    from django.conf import settings

    from ingest.pipeline.intake import IngestOptions, ingest_paths
    from search.engines import current_engine
    from search.indexing.reindex import reindex
    from search.models import Index

    servers = {name: os.environ.get(f"TEST_{name.upper()}_URL") for name in ("Elasticsearch", "OpenSearch")}
    if not any(servers.values()):
        print("No search server is named: start one with .ci/services/elasticsearch and export what it prints.\n")
        return
    ingest_paths([shared_data("slovene/gov.warc.gz")], IngestOptions(workers=1))
    queries = varied_queries()
    embedded, rows = answers(queries), []
    for name, url in servers.items():
        if url:
            settings.HRAMBA_SEARCH_URL = f"{url}/bench-{secrets.token_hex(4)}"
            reindex()
            served, engine = answers(queries), current_engine()
            engine.drop(Index.objects.get(engine=engine.address).name)
            same = sum(set(a) == set(b) for a, b in zip(embedded, served, strict=True))
            rows.append((name, len(queries), sum(map(bool, served)), same, f"{top_ten_overlap(embedded, served):.1%}"))
    print_table(("server", "queries", "with hits", "same URLs as Tantivy", "mean overlap of the top ten"), rows)


if __name__ == "__main__":
    main()
