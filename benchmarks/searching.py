"""What indexing costs a page of a real crawl, and how long a search takes over 100,000 documents, by HTTP."""

import random
import statistics
import sys
import time
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import httpx

from benchmarks.setup import print_table, scratch_folder, shared_data, start_django

DOCUMENTS = 100_000
SITES, SENTENCES, VERSIONED = 2_000, 8, 0.2
REPEATS = 40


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
    from ingest.rows import parts_of
    from ingest.text.analysis import analyse_all
    from ingest.text.content import Content, Passage
    from search.engines import current_engine
    from search.following import write
    from search.models import Index

    passages, titles = analyse_all(sentences, "sl"), analyse_all([one[:60] for one in sentences], "sl")
    chance, example, site, path = random.Random(1), Membership.objects.earliest("id"), 1, ""
    for numbers in parts_of(range(count), 5_000):
        rows: dict[Any, list[dict[str, Any]]] = defaultdict(list)
        for number in numbers:
            if chance.random() > VERSIONED:
                site, path = int(SITES ** chance.random()), f"{number % 17}/{number}"
            title, text = chance.choice(titles), chance.sample(passages, SENTENCES)
            main = Passage(*(" ".join(getattr(one, part) for one in text) for part in ("text", "forms", "lemmas")))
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
    from ingest.rows import insert_rows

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
    from search.rebuilding import reindex

    started = time.process_time()
    documents = reindex()
    return documents, (time.process_time() - started) * 1000 / documents


def timings(address: str, asked: list[str]) -> tuple[list[float], list[int]]:
    times, totals = [], []
    with httpx.Client(timeout=60, trust_env=False) as client:
        for query in asked:
            started = time.perf_counter()
            answer = client.get(f"{address}/api/v1/search", params={"q": query}).raise_for_status()
            times.append((time.perf_counter() - started) * 1000)
            totals.append(answer.json()["total"])
    return times, totals


def report(home: Path, sentences: list[str]) -> None:
    from tests.installations import Installation

    installation = Installation(scratch_folder())
    installation.env["HRAMBA_HOME"] = str(home)
    try:
        installation.serve()
        timings(installation.local, ["hiša"] * 10)  # Each process loads its lemmatisers on its first search.
        measured = {kind: timings(installation.local, asked) for kind, asked in queries(sentences).items()}
    finally:
        installation.stop()
    measured["all"] = (
        [t for times, _ in measured.values() for t in times],
        [n for _, ns in measured.values() for n in ns],
    )
    rows = [
        (
            kind,
            f"{statistics.median(totals):,.0f}",
            round(statistics.median(times)),
            round(statistics.quantiles(times, n=20)[-1]),
        )
        for kind, (times, totals) in measured.items()
    ]
    print_table(("query", "median of pages found", "median, ms", "p95, ms"), rows)


def main() -> None:
    home = start_django()
    from ingest.archive.intake import Intake, ingest_paths
    from ingest.jobs.models import Change

    count = int(sys.argv[1]) if sys.argv[1:] else DOCUMENTS
    ingest_paths([shared_data("slovene/gov.warc.gz")], Intake(workers=1))
    documents, cost = indexing_cost()
    print_table(("pages of gov.warc.gz", "indexing, CPU ms a page"), [(documents, f"{cost:.2f}")])
    sentences = real_sentences()
    add_made_pages(sentences, count - documents)
    Change.objects.all().delete()  # The server would otherwise be drafting subjects while it is timed.
    report(home, sentences)


if __name__ == "__main__":
    main()
