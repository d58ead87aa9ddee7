"""The CPU cost of the work that follows ingest: a page's template and the graph of its markup."""

import time
from collections.abc import Callable

from benchmarks.ingest import first_pages
from benchmarks.setup import print_table, shared_data, start_django

PAGES = 100


def milliseconds(work: Callable[[], object], pages: int) -> float:
    began = time.process_time()
    work()
    return 1000 * (time.process_time() - began) / pages


def measure(name: str) -> list[object]:
    import extruct

    from ingest.archive.documents import decoded_document
    from ingest.archive.models import Document
    from ingest.describe.extraction.extractor import extract
    from ingest.describe.extraction.template_parser import read_template
    from ingest.describe.extraction.template_writer import starter_template
    from ingest.pipeline.enrichment.steps import ParsedPayload
    from ingest.pipeline.intake import IngestOptions, ingest_paths

    ingest_paths([first_pages(shared_data(f"slovene/{name}.warc.gz"), PAGES)], IngestOptions(collection=name))
    documents = Document.objects.filter(captures__collections__name=name, kind="html").distinct().order_by("id")
    pages = [
        (decoded_document(document), bytes(document.content), read_template(starter_template(document.url)))
        for document in documents
    ]

    def hramba() -> None:
        for payload, content, template in pages:
            extract(ParsedPayload(payload), content, template, None)

    def peer() -> None:
        for payload, _content, _template in pages:
            extruct.extract(payload.body, base_url=payload.url, errors="ignore")

    hramba()  # The parsers are imported when a page first needs them.
    ours, theirs = milliseconds(hramba, len(pages)), milliseconds(peer, len(pages))
    return [name, len(pages), f"{ours:.1f}", f"{theirs:.1f}", f"{ours / theirs:.2f}"]


def main() -> None:
    start_django()
    header = ["archive", "pages", "template and graph, ms", "extruct alone, ms", "ratio"]
    print_table(header, [measure(name) for name in ("sites", "gov")])


if __name__ == "__main__":
    main()
