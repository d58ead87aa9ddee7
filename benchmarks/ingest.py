"""The whole ingest of real pages, beside the bare libraries and the usual Python stack."""

import argparse
import json
import os
import re
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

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
from tests.installations import Installation

ROUNDS = 3
PICTURES_FOR_A_PAGE = 4
USUAL_SAMPLE = 10
"""The usual stack reads one page in so many: all of them would take it a minute."""
QUEUES = ("jobs_change", "graph_graphupdate")
"""Tables that are empty once all is derived, though they keep their pages for the next rows."""
FILL_STORE = "import json; from benchmarks.rdf_store import fill_store; print(json.dumps(fill_store()))"
TABLE_SIZES = """
    SELECT relname, pg_total_relation_size(oid) FROM pg_class
    WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r'
"""


class Round(NamedTuple):
    """The CPU seconds of one ingest into a new installation, and of all that follows it."""

    searchable: float
    derived: float
    store_size: int
    compressed_store_size: int


def bare_text(body: bytes) -> str:
    tree = HTMLTree.parse(bytes_to_str(body, detect_encoding(body) or "utf-8"))
    return str(extract_plain_text(tree, main_content=True))


def usual_text(body: bytes) -> str:
    found = trafilatura.bare_extraction(body, with_metadata=True)
    return f"{found.title} {found.text}" if found else ""


def peer(crawl: Path, text_of: Callable[[bytes], str], *, every: int = 1) -> tuple[float, int]:
    """CPU seconds and pages: warcio, the given extractor, lemmagen3 and Tantivy."""
    schema = tantivy.SchemaBuilder().add_text_field("url", stored=True).add_text_field("lemmas").build()
    writer, lemmatize = (
        tantivy.Index(schema, path=str(scratch_folder())).writer(num_threads=1),
        Lemmatizer("sl").lemmatize,
    )
    start, pages = time.process_time(), 0
    with crawl.open("rb") as stream:
        responses = (record for record in ArchiveIterator(stream) if record.rec_type == "response")
        for record in islice(responses, 0, None, every):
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


def first_pages(crawl: Path, pages: int) -> Path:
    """A copy of the crawl that ends after so many pages."""
    with crawl.open("rb") as stream:
        records = ArchiveIterator(stream)
        starts = (records.get_record_offset() for record in records if record.rec_type == "response")
        end = next(islice(starts, pages, None), None)
    (copy := scratch_folder() / crawl.name).write_bytes(crawl.read_bytes()[:end])
    return copy


def one_round(installation: Installation, crawl: Path) -> Round:
    searchable = cost_of(installation, "ingest", crawl, "--workers", 1, cores=1).cpu
    later = cost_of(installation, "catchup", cores=1).cpu
    loading, *sizes = json.loads(installation.python(FILL_STORE))
    return Round(searchable, searchable + later + loading, *sizes)


def on_all_cores(crawl: Path) -> tuple[float, int]:
    """The ingest's seconds, and the index's outbox rows until all is derived. Each is one write at most."""
    installation = new_installation()
    with closing(sqlite3.connect(installation.home / "hramba.sqlite3", isolation_level=None)) as database:
        database.executescript(
            "CREATE TABLE writes (document); CREATE TRIGGER counted AFTER INSERT ON jobs_change "
            "WHEN new.follower = 'index' BEGIN INSERT INTO writes VALUES (new.document_id); END"
        )
        wall = cost_of(installation, "ingest", crawl).wall
        installation.run("catchup")
        return wall, database.execute("SELECT count(*) FROM writes").fetchone()[0]


def sqlite_sizes(installation: Installation) -> dict[str, int]:
    """Each table's bytes, with its indexes."""
    with closing(sqlite3.connect(installation.home / "hramba.sqlite3")) as database:
        query = "SELECT tbl_name, sum(pgsize) FROM dbstat JOIN sqlite_master USING (name) GROUP BY tbl_name"
        return dict(database.execute(query))


def postgres_sizes(server: str, crawl: Path) -> dict[str, int]:
    """The bytes by which each table and its indexes grow, until all is derived."""
    installation = Installation(scratch_folder())
    installation.use_postgres(server)
    try:
        installation.run("migrate")
        empty = dict(installation.ask(TABLE_SIZES))
        installation.run("ingest", crawl, "--in-place", "--workers", 1)
        installation.run("catchup")
        return {table: size - empty.get(table, 0) for table, size in installation.ask(TABLE_SIZES)}
    finally:
        installation.discard()


def without_text(pictures: int, start_up_cpu: float) -> tuple[str, str]:
    installation, crawl = new_installation(), corpus.write_pictures(scratch_folder() / "pictures.warc.gz", pictures)
    empty, cpu = size_of(installation.home), cost_of(installation, "ingest", crawl, "--in-place").cpu - start_up_cpu
    each = f"{1000 * cpu / pictures:.2f} CPU ms, {(size_of(installation.home) - empty) / pictures / 1000:.1f} kB"
    return "a made-up picture of 20 kB: ingest and database", each


def time_targets(crawl: Path, rounds: int) -> tuple[list[Target], Installation, Round, int]:
    """Print the table of times. Return its targets, the last installation with its round, and the number of pages."""
    one_page, floors, starts, wholes = first_pages(crawl, 1), [], [], []
    for _ in range(rounds):
        floors.append(peer(crawl, bare_text))
        starts.append(one_round(new_installation(), one_page))
        wholes.append(one_round(installation := new_installation(), crawl))
    (floor, pages), (sampled, sample) = min(floors), peer(crawl, usual_text, every=USUAL_SAMPLE)
    searchable = min(whole.searchable for whole in wholes) - min(start.searchable for start in starts)
    derived = min(whole.derived for whole in wholes) - min(start.derived for start in starts)
    usual = sampled * pages / sample
    rows = {
        "the floor: warcio, Resiliparse, lemmagen3, Tantivy": floor,
        "the usual stack: trafilatura in place of Resiliparse": usual,
        "**Hramba until searchable, on one worker**": searchable,
        "the same with the command's start-up": min(whole.searchable for whole in wholes),
        "**Hramba until all is derived and in the RDF store**": derived,
    }
    print_table(
        [f"{crawl.name}, {pages:,} pages", "CPU ms a page", "× the floor"],
        [(name, f"{1000 * cpu / pages:.1f}", f"{cpu / floor:.2f}") for name, cpu in rows.items()],
    )
    targets = [
        Target("CPU until searchable", f"{searchable / floor:.1f} ×", "at most 3", searchable <= 3 * floor),
        Target("CPU until all is derived", f"{derived / floor:.1f} ×", "at most 6", derived <= 6 * floor),
        Target(
            "ingest: faster than the usual stack", f"{usual / searchable:.2f} ×", "at least 5", usual >= 5 * searchable
        ),
    ]
    return targets, installation, wholes[-1], pages


def size_target(crawl: Path, pages: int, installation: Installation, stored: Round) -> Target:
    """Print the table of sizes, and return its target. The database is PostgreSQL if there is one for tests."""
    if server := os.environ.get("TEST_POSTGRES_URL"):
        database, tables = "PostgreSQL", postgres_sizes(server, crawl)
    else:
        empty = sqlite_sizes(new_installation())
        database, tables = (
            "SQLite",
            {name: size - empty.get(name, 0) for name, size in sqlite_sizes(installation).items()},
        )
    whole = sum(size for table, size in tables.items() if table not in QUEUES)
    sizes = {
        f"the database, {database}": whole,
        "of that, documents": tables["archive_document"],
        "of that, word forms, which grow with the vocabulary and not with the pages": tables["search_form"],
        "the RDF store": stored.store_size,
        "the same, compressed as in a large store": stored.compressed_store_size,
        "the index, Tantivy": size_of(installation.home / "index"),
    }
    print_table(
        [crawl.name, "kB a page", "of the WARC"],
        [(name, f"{size / pages / 1000:.1f}", f"{size / crawl.stat().st_size:.0%}") for name, size in sizes.items()],
    )
    both = (whole + stored.store_size) / pages / 1000
    return Target(f"database ({database}) and RDF store, a page", f"{both:.1f} kB", "at most 14", both <= 14)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, help="only the first so many")
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    options, crawl = parser.parse_args(), shared_data("slovene/gov.warc.gz")
    crawl = first_pages(crawl, options.pages) if options.pages else crawl
    targets, installation, stored, pages = time_targets(crawl, options.rounds)
    wall, writes = on_all_cores(crawl)
    speed = ("pages a second, on all cores, with start-up", f"{pages / wall:.0f}")
    print_table([crawl.name, "measured"], [speed, without_text(PICTURES_FOR_A_PAGE * pages, start_up(1).cpu)])
    written = Target("index writes for a new page", f"{writes / pages:.2f}", "at most 2", writes <= 2 * pages)
    print_targets([*targets, written, size_target(crawl, pages, installation, stored)])


if __name__ == "__main__":
    main()
