"""What indexing costs a page of a real crawl, and what each kind of query costs over 100,000 documents."""

import random
import statistics
import sys
import time
from collections import defaultdict
from datetime import UTC, datetime
from typing import Any

from benchmarks.setup import print_table, shared_data, start_django

DOCUMENTS = 100_000
SITES, SENTENCES, VERSIONED = 2_000, 8, 0.2
REPEATS = 20


def real_sentences() -> list[str]:
    from ingest.archive.models import Document
    from ingest.text.content import Content

    packed = Document.objects.filter(language="sl").values_list("content", flat=True)
    lines = (line for content in packed for line in Content.unpack(content).main.text.replace(". ", ".\n").splitlines())
    return sorted({line for line in lines if 60 < len(line) < 300})


def add_made_pages(sentences: list[str], count: int) -> None:
    """Real sentences in a seeded order. Sites differ in size, and a fifth of the pages are versions of another.

    They go straight into the database, since reading them from a WARC file would take most of the time.
    """
    from django.db import transaction

    from ingest.archive.models import Capture, Membership
    from ingest.bulk import batched
    from ingest.text.analysis import analyse_all
    from ingest.text.content import Content, Passage
    from search.engines import current_engine
    from search.indexing.indexer import write
    from search.models import Index

    passages, titles = analyse_all(sentences, "sl"), analyse_all([sentence[:60] for sentence in sentences], "sl")
    chance, example, site, path = random.Random(1), Membership.objects.earliest("id"), 1, ""
    for numbers in batched(range(count), 5_000):
        rows: dict[Any, list[dict[str, Any]]] = defaultdict(list)
        for number in numbers:
            if chance.random() > VERSIONED:
                site, path = int(SITES ** chance.random()), f"{number % 17}/{number}"
            title, text = chance.choice(titles), chance.sample(passages, SENTENCES)
            main = Passage(
                *(" ".join(getattr(passage, part) for passage in text) for part in ("text", "forms", "lemmas"))
            )
            when = datetime(chance.randint(2005, 2024), chance.randint(1, 12), 1, tzinfo=UTC)
            _page_rows(rows, f"{number:032}", f"s{site}", path, when, Content("lemmagen", "sl", title, main, Passage()))
        shared = {
            Capture: {"volume_id": example.capture.volume_id},
            Membership: {"collection_id": example.collection_id},
        }
        with transaction.atomic():
            for model, values in rows.items():
                _insert(model, values, shared.get(model, {}))
        write(current_engine(), Index.objects.get(), [f"{number:032}" for number in numbers])


def _page_rows(
    rows: dict[Any, list[dict[str, Any]]], pk: str, name: str, path: str, when: datetime, content: Any
) -> None:
    from ingest.archive.models import Capture, Document, Membership, Resource

    resource, site = f"{name}/{path}", f"{name}.example"
    place = {"url": f"https://{site}/{path}", "key": f"example,{name})/{path}"}
    text = {"kind": "html", "language": "sl", "title": content.title.text, "content": content.pack()}
    rows[Resource].append({"id": resource, **place})
    rows[Document].append({"id": pk, "resource_id": resource, "site": site, **place, **text})
    rows[Capture].append({"id": pk, "document_id": pk, "site": site, "time": when, **place})
    rows[Membership].append({"capture_id": pk})


def _insert(model: Any, values: list[dict[str, Any]], shared: dict[str, Any]) -> None:
    from ingest.bulk import insert_rows

    fields = [field for field in model._meta.concrete_fields if not (field.null or field.primary_key)]
    usual = {field.attname: 0 if field.get_default() is None else field.get_default() for field in fields} | shared
    insert_rows(model, list(usual | values[0]), [list((usual | row).values()) for row in values])


def queries(sentences: list[str]) -> dict[str, list[str]]:
    """Words are drawn as they occur in text, so common ones are asked for most."""
    from ingest.text.analysis import fold, split

    chance = random.Random(2)
    drawn = [split(sentence) for sentence in chance.sample(sentences, REPEATS * 3)]
    rows = [(words, long) for words in drawn if len(long := [word for word in words if len(word) > 4]) > 2][:REPEATS]
    return {
        "one word": [fold(long[1]) for _words, long in rows],
        "two words": [f"{long[0]} {long[2]}" for _words, long in rows],
        "phrase": [f'"{" ".join(words[1:4])}"' for words, _long in rows],
        "prefix": [f"{long[1][:4]}*" for _words, long in rows],
        "word, site and period": [f"{long[1]} site:s1.example from:2010 to:2019" for _words, long in rows],
        "mistyped word": [f"{long[1][:-2]}q{long[1][-1]}x" for _words, long in rows],
        "nearly every page": ["je", "in", "v OR na", "site:example"] * (REPEATS // 4),
    }


def indexing_cost() -> tuple[int, float]:
    from search.indexing.reindex import reindex

    started = time.process_time()
    documents = reindex()
    return documents, (time.process_time() - started) * 1000 / documents


def timed(query: str) -> tuple[float, int]:
    """The CPU milliseconds of one request for the page of results, and how many pages match."""
    from django.test import Client

    from ingest.access import Policy
    from search.results.scopes import size_of

    client, started = Client(headers={"host": "localhost"}), time.process_time()
    status = client.get("/search", {"q": query}).status_code
    taken = (time.process_time() - started) * 1000
    if status != 200:
        raise SystemExit(f"The search for {query} was answered with {status}.")
    return taken, size_of(query, Policy.load()).pages


def report(sentences: list[str]) -> None:
    timed("hiša")  # The first search loads the lemmatisers.
    measured = {kind: [timed(query) for query in asked] for kind, asked in queries(sentences).items()}
    measured["all"] = [sample for some in measured.values() for sample in some]
    rows = []
    for kind, some in measured.items():
        times, totals = zip(*some, strict=True)
        p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
        rows.append((kind, f"{statistics.median(totals):,.0f}", round(statistics.median(times)), round(p95)))
    print_table(("query", "median of pages found", "median, CPU ms", "p95, CPU ms"), rows)


def main() -> None:
    start_django()
    from ingest.pipeline.intake import IngestOptions, ingest_paths

    count = int(sys.argv[1]) if sys.argv[1:] else DOCUMENTS
    ingest_paths([shared_data("slovene/gov.warc.gz")], IngestOptions(workers=1))
    documents, cost = indexing_cost()
    print_table(("pages of gov.warc.gz", "indexing, CPU ms a page"), [(documents, f"{cost:.2f}")])
    sentences = real_sentences()
    add_made_pages(sentences, count - documents)
    report(sentences)


if __name__ == "__main__":
    main()
