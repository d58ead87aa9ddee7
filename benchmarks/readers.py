"""Fifty readers for five minutes on loopback, during an ingest."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import httpx

from benchmarks import corpus
from benchmarks.measurement import new_installation, p95
from benchmarks.setup import print_table, scratch_folder
from benchmarks.targets import Target, print_targets

READERS, SECONDS = 50, 300
HELD, COMING = 2_000, 60_000


def read(address: str, seed: int) -> list[tuple[str, float]]:
    """Each reader asks again as soon as an answer has come."""
    chance, queries, answers = random.Random(seed), list(corpus.queries(500)), []
    deadline = time.monotonic() + SECONDS
    with httpx.Client(base_url=address, timeout=120, follow_redirects=True) as client:
        while (start := time.monotonic()) < deadline:
            url, query = corpus.page_url(chance.randrange(HELD)), quote(chance.choice(queries))
            paths = ["/", f"/search?q={query}", f"/api/v1/search?q={query}", f"/cdx?url={url}", f"/web/*/{url}"]
            try:
                status = str(client.get(chance.choice([*paths, f"/web/2020/{url}", f"/web/2020id_/{url}"])).status_code)
            except httpx.TransportError as error:
                status = type(error).__name__
            answers.append((status, time.monotonic() - start))
    return answers


def main() -> None:
    installation = new_installation()
    installation.run("ingest", corpus.write_pages(scratch_folder() / "held.warc.gz", HELD))
    coming = corpus.write_pages(scratch_folder() / "coming.warc.gz", COMING)
    try:
        installation.serve()
        ingest = installation.start("ingest", coming)
        with ThreadPoolExecutor(READERS) as threads:
            answers = [
                answer for some in threads.map(read, [installation.local] * READERS, range(READERS)) for answer in some
            ]
        ended = ingest.poll()
    finally:
        installation.stop()
    logs = "".join(process.log.read_text() for process in installation.processes)
    print_table(
        [f"{READERS} readers for {SECONDS} s, during an ingest", "measured"],
        [
            *(
                (f"answers with {status}", f"{count:,}")
                for status, count in Counter(code for code, _ in answers).items()
            ),
            ("p95", f"{p95([seconds for _, seconds in answers]):.1f} s"),
            ("“database is locked” in the logs", logs.count("database is locked")),
            ("tracebacks in the logs", logs.count("Traceback")),
            ("the ingest", "ran throughout" if ended is None else f"ended early, with status {ended}"),
        ],
    )
    faults = sum(not status.isdigit() or status >= "500" for status, _ in answers) + logs.count("database is locked")
    what = f"{READERS} readers during an ingest: 5xx or locked"
    print_targets([Target(what, f"{faults} of {len(answers):,}", "none", not faults and ended is None)])


if __name__ == "__main__":
    main()
