"""The CPU cost of the work that follows ingest: a page's template and graph, and loading it into the RDF store."""

import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from warcio import ArchiveIterator

from benchmarks.setup import print_table, scratch_folder, shared_data, start_django

PAGES = 100


def first_pages(name: str) -> Path:
    whole, part = shared_data(f"slovene/{name}.warc.gz"), scratch_folder() / f"{name}.warc.gz"
    with whole.open("rb") as stream:
        records = ArchiveIterator(stream)
        starts = (records.get_record_offset() for record in records if record.rec_type == "response")
        part.write_bytes(whole.read_bytes()[: next(islice(starts, PAGES, None), None)])
    return part


def milliseconds(work: Callable[[], object], pages: int) -> float:
    began = time.process_time()
    work()
    return 1000 * (time.process_time() - began) / pages


def measure(name: str) -> list[object]:
    import extruct

    from ingest.archive.documents import decoded_document
    from ingest.archive.models import Document
    from ingest.describe.extraction.extractor import ExtractionTask, extract
    from ingest.describe.extraction.template_parser import read_template
    from ingest.describe.extraction.template_writer import starter_template
    from ingest.describe.graph.protocol import folder
    from ingest.describe.graph.synchroniser import GraphSynchroniser
    from ingest.jobs.outbox import drain
    from ingest.pipeline.intake import IngestOptions, ingest_paths

    ingest_paths([first_pages(name)], IngestOptions(collection=name))
    drain("templates")
    documents = Document.objects.filter(captures__collections__name=name, kind="html").distinct().order_by("id")
    tasks = [
        ExtractionTask(
            decoded_document(document), bytes(document.content), read_template(starter_template(document.url))
        )
        for document in documents
    ]
    for task in tasks[:20]:
        extract(task)  # The parsers are imported when a page first needs them.

    def peer() -> None:
        for task in tasks:
            extruct.extract(task.payload.body, base_url=task.payload.url, errors="ignore")

    keeper = GraphSynchroniser(folder())
    ours, theirs = milliseconds(lambda: [extract(task) for task in tasks], len(tasks)), milliseconds(peer, len(tasks))
    loading = milliseconds(lambda: list(iter(keeper.step, False)), documents.count())
    keeper.close()
    return [name, len(tasks), f"{ours:.1f}", f"{theirs:.1f}", f"{ours / theirs:.2f}", f"{loading:.1f}"]


def main() -> None:
    start_django()
    header = ["archive", "pages", "template and graph, ms", "extruct alone, ms", "ratio", "into the store, ms"]
    print_table(header, [measure(name) for name in ("sites", "gov")])


if __name__ == "__main__":
    main()
