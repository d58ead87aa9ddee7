"""nDCG at ten on the three sets of `relevance`, on Tantivy and on each server that is running.

The ranking was tuned on each set's even queries (the first, the third, …). The odd ones are held out.
"""

import json
import math
import os
import secrets
import statistics
import subprocess
import sys

from benchmarks.meaning import MODEL
from benchmarks.setup import shared_data, start_django
from benchmarks.targets import Target, print_targets

SETS = {"questions": (), "headlines": ("slovene/gov.warc.gz",), "across": ("slovene/gov.warc.gz",)}
"""Each with the crawls that are ingested beside it, whose pages are never relevant."""
TARGETS = {
    "words alone": {"questions": 0.39, "headlines": 0.86},
    "with the model": {"questions": 0.41, "headlines": 0.87, "across": 0.75},
}


def ndcg(found: list[str], relevant: list[str]) -> float:
    gain = sum(1 / math.log2(rank + 2) for rank, url in enumerate(found[:10]) if url in relevant)
    return gain / sum(1 / math.log2(rank + 2) for rank in range(min(10, len(relevant))))


def scores(name: str, queries: slice) -> list[float]:
    from ingest.access import Policy
    from search.results.searcher import search

    lines = shared_data(f"relevance/{name}.jsonl").read_text(encoding="utf-8").splitlines()[queries]
    return [
        ndcg([hit.url for hit in search(asked["query"], Policy.load(), match="best").hits], asked["relevant"])
        for asked in map(json.loads, lines)
    ]


def measure(name: str) -> None:
    """Print a line of JSON for each engine and way. Each set needs a home, and so a process, of its own."""
    os.environ["HRAMBA_EMBEDDING_MODEL"] = MODEL
    start_django()
    from django.conf import settings

    from ingest.jobs.catch_up import catch_up
    from ingest.pipeline.intake import IngestOptions, ingest_paths
    from search.engines import current_engine
    from search.indexing.reindex import reindex
    from search.models import Index

    ingest_paths([shared_data(path) for path in (f"relevance/{name}.warc.gz", *SETS[name])], IngestOptions(workers=1))
    catch_up(lambda done, total: None)
    servers = {engine: os.environ.get(f"TEST_{engine.upper()}_URL") for engine in ("Elasticsearch",)}
    for engine, url in ({"Tantivy": ""} | {engine: url for engine, url in servers.items() if url}).items():
        if url:
            settings.HRAMBA_SEARCH_URL = f"{url}/bench-{secrets.token_hex(4)}"
            reindex()
        for way, own in {"words alone": "", "with the model": MODEL}.items():
            if name in TARGETS[way]:
                settings.HRAMBA_EMBEDDING_MODEL = own
                print(json.dumps([way, engine, statistics.fmean(scores(name, slice(1, None, 2)))]), flush=True)
        settings.HRAMBA_EMBEDDING_MODEL = MODEL
        if url:
            current_engine().drop(Index.objects.get(engine=current_engine().address).name)


def main() -> None:
    if sys.argv[1:]:
        return measure(sys.argv[1])
    rows = []
    for name in SETS:
        output = subprocess.check_output([sys.executable, "-m", "benchmarks.relevance", name], text=True)
        for way, engine, mean in map(json.loads, output.splitlines()):
            target = TARGETS[way][name]
            rows.append(Target(f"nDCG at ten, {name}, {way}, {engine}", f"{mean:.3f}", str(target), mean >= target))
    return print_targets(rows)


if __name__ == "__main__":
    main()
