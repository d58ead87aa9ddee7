"""The cost of publishing a page: its OAI-PMH header and graph on a worker, and its load and bytes in the store."""

import argparse
import os
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpus import write_pages
from benchmarks.setup import print_table, scratch_folder, start_django

PAGES = 3_000
MIN_LOADS = 3
"""Oxigraph compresses a bulk load's files, and RocksDB undoes that at its first merge, which the third load starts."""
COMPRESSED_SAMPLE = 10_000


class StoreCost(NamedTuple):
    cpu_seconds: float
    """Of the loads and RocksDB's merges."""
    size: int
    compressed_size: int
    """As RocksDB keeps all but the first 512 MB of each index."""


def fill_store() -> StoreCost:
    """Load the graphs that the workers have queued, and measure the store."""
    from ingest.describe.graph import loader
    from ingest.describe.graph.models import GraphUpdate
    from ingest.describe.graph.protocol import folder

    graphs = GraphUpdate.objects.count()
    compressed = _compressed_size_of_a_graph() * graphs
    loader.MAX_GRAPHS = min(loader.MAX_GRAPHS, -(-graphs // MIN_LOADS))
    graph_loader, began = loader.GraphLoader(), time.process_time()
    while graph_loader.step():
        pass
    if graph_loader.store:
        graph_loader.store.oxigraph.flush()
        graph_loader.store.oxigraph.optimize()
    seconds = time.process_time() - began
    graph_loader.close()
    return StoreCost(seconds, _size(folder()), round(compressed))


def _compressed_size_of_a_graph() -> float:
    from pyoxigraph import RdfFormat, Store

    from ingest.archive.packing import unpack
    from ingest.describe.graph.models import GraphUpdate

    sample, folder = list(GraphUpdate.objects.values_list("quads", flat=True)[:COMPRESSED_SAMPLE]), scratch_folder()
    Store(folder).bulk_load(b"".join(map(unpack, sample)), RdfFormat.N_QUADS)
    return sum(path.stat().st_size for path in folder.glob("*.sst")) / max(1, len(sample))


def _size(folder: Path) -> int:
    return sum(Path(parent, name).stat().st_size for parent, _folders, names in os.walk(folder) for name in names)


def _cpu_seconds_to_drain(consumer: str) -> float:
    from ingest.jobs.outbox import drain

    began = time.process_time()
    drain(consumer)
    return time.process_time() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=PAGES)
    pages = parser.parse_args().pages
    start_django()
    from ingest.pipeline.intake import IngestOptions, ingest_paths

    ingest_paths([write_pages(scratch_folder() / "pages.warc.gz", pages)], IngestOptions())
    _cpu_seconds_to_drain("enrichment")
    headers, graphs, store = _cpu_seconds_to_drain("listings"), _cpu_seconds_to_drain("rdf"), fill_store()
    rows = [
        ("its OAI-PMH header, on a worker", f"{1000 * headers / pages:.2f} CPU ms"),
        ("its graph, on a worker", f"{1000 * graphs / pages:.2f} CPU ms"),
        ("loading and merging, in the store's process", f"{1000 * store.cpu_seconds / pages:.2f} CPU ms"),
        ("the store's files", f"{store.size / pages / 1000:.1f} kB"),
        ("the same, compressed as in a large store", f"{store.compressed_size / pages / 1000:.1f} kB"),
    ]
    print_table([f"one of {pages:,} pages", "cost"], rows)


if __name__ == "__main__":
    main()
