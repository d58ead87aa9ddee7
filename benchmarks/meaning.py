"""Search by meaning: what a page's vectors cost, and how long best match takes by HTTP over 100,000 documents."""

import os
import random
import statistics
import subprocess
import sys
import time
from contextlib import suppress

from benchmarks.searching import DOCUMENTS, add_made_pages, real_sentences
from benchmarks.setup import print_table, shared_data, start_django
from benchmarks.targets import Target, print_targets

MODEL = os.environ.get("HRAMBA_EMBEDDING_MODEL") or "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
EMBEDDED, REPEATS = 400, 20
TARGET_MS = {"words alone": 200, "with meaning": 400}
ENGLISH = """
beekeeping; income tax return; renewing a passport; flood warning; subsidies for young farmers; school holidays;
drinking water quality; land register; minimum wage; railway timetable; protected bird species; vaccination of children;
building permit; presidential election; waste collection; army exercise; student grants; forest fire; road works;
when did Slovenia adopt the euro"""


def embed_real_pages() -> list[tuple[bytes, bytes]]:
    """Print the cost of a page beside that of its first 128 tokens, and return the pages' vectors."""
    from ingest.archive.models import Document
    from ingest.text.content import Content
    from search.meaning.embedder import embed
    from search.meaning.manifest import Purpose
    from search.meaning.page_vectors import digest_of, meanings_of

    packed = Document.objects.order_by("id").values_list("content", flat=True)[:EMBEDDED]
    contents = list(map(Content.unpack, packed))
    embed(["model"], Purpose.QUERY, bulk=True)
    started = time.process_time()
    meanings = list(filter(None, meanings_of(list(map(digest_of, contents)), bulk=True)))
    own, started = (time.process_time() - started) / len(contents), time.process_time()
    openings = [f"{content.title.text} {content.main.text[:1000]}" for content in contents[::4]]
    embed(openings, Purpose.QUERY, bulk=True)
    whole = (time.process_time() - started) / len(openings)
    size = statistics.fmean(len(meaning.vector) + len(meaning.packed_passages) for meaning in meanings)
    header = ("CPU ms a page", "the same for its first 128 tokens", "bytes a page in the database")
    print_table(header, [(f"{own * 1000:.1f}", f"{whole * 1000:.1f}", round(size))])
    return [(meaning.vector, meaning.packed_passages) for meaning in meanings]


def add_made_vectors(real: list[tuple[bytes, bytes]]) -> None:
    """Give each document a blend of two real pages' vectors. Embedding them all would take most of an hour."""
    import numpy as np
    from django.conf import settings
    from django.db import transaction

    from ingest.archive.models import Document
    from ingest.bulk import batched_ids, insert_rows
    from search.engines.interface import Embedding
    from search.engines.tantivy_vectors import write_vectors
    from search.meaning.model_folder import model_key
    from search.meaning.models import PageVector
    from search.meaning.page_vectors import signed_bytes
    from search.models import Index

    chance, key = random.Random(1), model_key()
    vectors = np.array([np.frombuffer(vector, np.int8) for vector, _passages in real], np.float32)
    for ids in batched_ids(Document.objects.all(), 10_000):
        pairs = {document_id: chance.sample(range(len(real)), 2) for document_id in ids}
        rows = [(own, key, "", signed_bytes(2 * vectors[a] + vectors[b]), real[a][1]) for own, (a, b) in pairs.items()]
        with transaction.atomic():
            insert_rows(PageVector, ("document_id", "model", "source", "vector", "passages"), rows)
        folder = settings.HRAMBA_HOME / "index" / Index.objects.get().name
        write_vectors(folder, [], {row[0]: Embedding(key, row[3]) for row in rows})


def queries(sentences: list[str]) -> dict[str, list[str]]:
    drawn = [sentence.split() for sentence in random.Random(2).sample(sentences, 4 * REPEATS)]
    rows = [(words, long) for words in drawn if len(long := [w for w in words if len(w) > 4 and w.isalpha()]) > 2]
    english = [" ".join(query.split()) for query in ENGLISH.split(";")]
    return {
        "one word": [long[1] for _words, long in rows[:REPEATS]],
        "two words": [f"{long[0]} {long[2]}" for _words, long in rows[:REPEATS]],
        "a sentence": [" ".join(filter(str.isalpha, words[:10])) for words, _long in rows[:REPEATS]],
        "English": english,
        "English, on one site": [f"{query}? site:s9.example" for query in english],
    }


def milliseconds(asked: dict[str, list[str]], model: str) -> dict[str, list[float]]:
    """Time the page of results, with the web server and the model process as `hramba serve` runs them."""
    import httpx

    from search.meaning.embedder import running_port
    from tests.installations import free_port, wait_for

    def timed(query: str) -> float:
        return client.get("/search", params={"q": query}).raise_for_status().elapsed.total_seconds() * 1000

    def answers() -> bool:
        with suppress(httpx.TransportError):
            return bool((not model or running_port()) and timed("hiša"))
        return False

    port, env = free_port(), os.environ | {"HRAMBA_EMBEDDING_MODEL": model}
    modules = (["portal", "embedder"], ["portal.operations.web_server", "127.0.0.1", str(port), "1"])
    processes = [subprocess.Popen([sys.executable, "-m", *module], env=env) for module in modules[not model :]]
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as client:
            wait_for(answers, what="the server and the model")
            return {kind: list(map(timed, some)) for kind, some in asked.items()}
    finally:
        for process in processes:
            process.terminate()
            process.wait()


def report(asked: dict[str, list[str]], count: int) -> None:
    rows, targets = [], []
    for (way, limit), model in zip(TARGET_MS.items(), ("", MODEL), strict=True):
        measured = milliseconds({kind: some for kind, some in asked.items() if model or "English" not in kind}, model)
        measured["all"] = [taken for some in measured.values() for taken in some]
        p95 = {kind: statistics.quantiles(times, n=20, method="inclusive")[-1] for kind, times in measured.items()}
        rows += [(way, kind, round(statistics.median(times)), round(p95[kind])) for kind, times in measured.items()]
        what = f"best match by HTTP, {way}, p95, {count:,} documents"
        targets.append(Target(what, f"{p95['all']:.0f} ms", f"under {limit} ms", p95["all"] < limit))
    print_table(("search", "query", "median, ms", "p95, ms"), rows)
    print_targets(targets)


def main() -> None:
    os.environ["HRAMBA_EMBEDDING_MODEL"] = MODEL
    start_django()
    from ingest.archive.models import Document
    from ingest.pipeline.intake import IngestOptions, ingest_paths

    count = int(sys.argv[1]) if sys.argv[1:] else DOCUMENTS
    ingest_paths([shared_data("slovene/gov.warc.gz")], IngestOptions(workers=1))
    real, sentences = embed_real_pages(), real_sentences()
    add_made_pages(sentences, count - Document.objects.count())
    add_made_vectors(real)
    report(queries(sentences), count)


if __name__ == "__main__":
    main()
