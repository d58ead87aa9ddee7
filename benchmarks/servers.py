"""Installations on PostgreSQL, Elasticsearch and Redis, for the benchmarks that run workers."""

import atexit
import os
import shutil
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
from pyoxigraph import Store
from warcio import ArchiveIterator

from benchmarks.setup import scratch_folder
from tests.installations import Installation

IS_BUSY = """
    SELECT EXISTS (SELECT FROM jobs_job WHERE state IN ('waiting', 'running'))
        OR EXISTS (SELECT FROM jobs_change)
        OR EXISTS (SELECT FROM graph_graphupdate)
"""


def server(name: str) -> str:
    if not (url := os.environ.get(variable := f"TEST_{name.upper()}_URL")):
        raise SystemExit(f"This benchmark needs {variable}: .ci/services/{name} starts the server and prints it.")
    return url


def on_the_servers(template: Installation | None = None) -> Installation:
    """Make a migrated installation, or more quickly a copy of one that has no index yet."""
    installation = Installation(scratch_folder())
    atexit.register(installation.discard)
    installation.use_redis(server("redis"))
    installation.use_search_server(server("elasticsearch"))
    if template:
        installation.use_postgres(server("postgres"), urlsplit(template.env["HRAMBA_DATABASE_URL"]).path[1:])
        shutil.copytree(template.home, installation.home, dirs_exist_ok=True)
    else:
        installation.use_postgres(server("postgres"))
        installation.run("rule", "list")
    return installation


def wait_until_derived(installation: Installation, meanwhile: Callable[[], object] = lambda: None) -> None:
    """Wait until no job, outbox row or graph is left, and call `meanwhile` ten times a second."""
    deadline = time.monotonic() + 900
    with psycopg.connect(installation.env["HRAMBA_DATABASE_URL"], autocommit=True) as database:
        while database.execute(IS_BUSY).fetchall()[0][0]:
            if time.monotonic() > deadline:
                logs = "\n".join(process.log.read_text()[-2000:] for process in installation.processes)
                raise SystemExit(f"The workers did not finish.\n{logs}")
            meanwhile()
            time.sleep(0.1)


def stopped_store(installation: Installation) -> Store:
    """Stop the installation, and open its RDF store."""
    installation.stop()
    [folder] = (installation.home / "derived" / "rdf").glob("graphs*")
    return Store(folder)


def split(crawl: Path, pages_in_each: int) -> list[Path]:
    """Cut a gzipped crawl into files of that many responses. A smaller rest is left out."""
    with crawl.open("rb") as stream:
        records = ArchiveIterator(stream)
        starts = [records.get_record_offset() for record in records if record.rec_type == "response"]
    whole, folder = crawl.read_bytes(), scratch_folder()
    files = {}
    for start, end in pairwise([*starts, len(whole)][::pages_in_each]):
        files[folder / f"{len(files):03}" / crawl.name] = whole[start:end]
    for path, content in files.items():
        path.parent.mkdir()
        path.write_bytes(content)
    return list(files)
