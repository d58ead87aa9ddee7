"""The whole ingest of real pages, beside the bare libraries and the usual Python stack."""

import re
import time
from collections.abc import Callable
from pathlib import Path

import tantivy
import trafilatura
from lemmagen3 import Lemmatizer
from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.encoding import bytes_to_str, detect_encoding
from resiliparse.parse.html import HTMLTree
from warcio import ArchiveIterator

from benchmarks import corpus
from benchmarks.measurement import Cost, cost_of, new_installation, size_of
from benchmarks.setup import print_table, scratch_folder, shared_data
from benchmarks.targets import Target, print_targets

ROUNDS = 3
PICTURES = 10_000


def bare_text(body: bytes) -> str:
    tree = HTMLTree.parse(bytes_to_str(body, detect_encoding(body) or "utf-8"))
    return str(extract_plain_text(tree, main_content=True))


def usual_text(body: bytes) -> str:
    found = trafilatura.bare_extraction(body, with_metadata=True)
    return f"{found.title} {found.text}" if found else ""


def peer(crawl: Path, text_of: Callable[[bytes], str]) -> tuple[float, int]:
    """CPU seconds and pages: warcio, the given extractor, lemmagen3 and Tantivy."""
    schema = tantivy.SchemaBuilder().add_text_field("url", stored=True).add_text_field("lemmas").build()
    writer, lemmatize = (
        tantivy.Index(schema, path=str(scratch_folder())).writer(num_threads=1),
        Lemmatizer("sl").lemmatize,
    )
    start, pages = time.process_time(), 0
    with crawl.open("rb") as stream:
        for record in ArchiveIterator(stream):
            if record.rec_type == "response":
                lemmas = " ".join(map(lemmatize, re.findall(r"\w+", text_of(record.content_stream().read()).lower())))
                writer.add_document(tantivy.Document(url=record.rec_headers["WARC-Target-URI"], lemmas=lemmas))
                pages += 1
    writer.commit()
    writer.wait_merging_threads()
    return time.process_time() - start, pages


def start_up(cores: int) -> Cost:
    """Starting Python and loading the libraries, which the peers' figures leave out too: an ingest of one page."""
    page = corpus.write_pages(scratch_folder() / "one.warc.gz", 1)
    return cost_of(new_installation(), "ingest", page, "--workers", cores, cores=cores)


def without_text() -> tuple[str, str]:
    installation, crawl = new_installation(), corpus.write_pictures(scratch_folder() / "pictures.warc.gz", PICTURES)
    empty, cpu = size_of(installation.home), cost_of(installation, "ingest", crawl, "--in-place").cpu - start_up(1).cpu
    each = f"{1000 * cpu / PICTURES:.2f} CPU ms, {(size_of(installation.home) - empty) / PICTURES / 1000:.1f} kB"
    return "a made-up picture of 20 kB: ingest and database", each


def main() -> None:
    crawl, floors, usuals, wholes, starts = shared_data("slovene/gov.warc.gz"), [], [], [], []
    for _ in range(ROUNDS):
        floors.append(peer(crawl, bare_text))
        usuals.append(peer(crawl, usual_text)[0])
        starts.append(start_up(1).cpu)
        wholes.append(cost_of(installation := new_installation(), "ingest", crawl, "--workers", 1, cores=1).cpu)
    (floor, pages), usual, ours = min(floors), min(usuals), min(wholes) - min(starts)
    sizes = [size_of(installation.home / name) for name in ("hramba.sqlite3", "index")]
    later = cost_of(installation, "catchup").cpu - cost_of(installation, "catchup").cpu
    rows = {
        "the floor: warcio, Resiliparse, lemmagen3, Tantivy": floor,
        "the usual stack: trafilatura in place of Resiliparse": usual,
        "**Hramba's whole ingest, on one worker**": ours,
        "the same with the command's start-up": min(wholes),
        "what follows in jobs: subjects, templates, graphs, classes": later,
    }
    print_table(
        [f"gov.warc.gz, {pages:,} pages", "CPU ms a page", "× the floor"],
        [(name, f"{1000 * cpu / pages:.1f}", f"{cpu / floor:.2f}") for name, cpu in rows.items()],
    )
    wall = cost_of(new_installation(), "ingest", crawl).wall
    print_table(
        ["gov.warc.gz", "measured"],
        [
            ("pages a second, on all cores, with start-up", f"{pages / wall:.0f}"),
            *(
                (name, f"{size / crawl.stat().st_size:.0%} of the WARC, {size / pages / 1000:.1f} kB a page")
                for name, size in zip(("database", "index"), sizes, strict=True)
            ),
            without_text(),
        ],
    )
    print_targets(
        [
            Target("ingest: CPU against the floor", f"{ours / floor:.1f} ×", "at most 2.5", ours <= 2.5 * floor),
            Target("ingest: faster than the usual stack", f"{usual / ours:.2f} ×", "at least 5", usual >= 5 * ours),
        ]
    )


if __name__ == "__main__":
    main()
