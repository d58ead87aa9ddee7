"""Fifty readers for three minutes on loopback, during an ingest: faults, and the web processes' memory."""

import argparse
import random
import statistics
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import httpx
import psutil

from benchmarks import corpus
from benchmarks.measurement import new_installation, p95
from benchmarks.setup import print_table, scratch_folder
from benchmarks.targets import Target, print_targets

READERS = 50
HELD, COMING_IN_A_SECOND = 2_000, 250
LEVEL = 0.1


def read(address: str, seed: int, seconds: int) -> list[tuple[str, float]]:
    """Each reader asks again as soon as an answer has come."""
    chance, queries, answers = random.Random(seed), list(corpus.queries(500)), []
    deadline = time.monotonic() + seconds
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


def web_megabytes(server: psutil.Process) -> float:
    """The resident memory of the web server's processes, added up, without the files that they map."""
    [web] = (child for child in server.children() if child.name() == "hramba web")
    usages = [process.memory_info() for process in (web, *web.children())]
    return sum(usage.rss - usage.shared for usage in usages) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=180)
    seconds = parser.parse_args().seconds
    installation = new_installation()
    installation.run("ingest", corpus.write_pages(scratch_folder() / "held.warc.gz", HELD))
    coming = corpus.write_pages(scratch_folder() / "coming.warc.gz", COMING_IN_A_SECOND * seconds)
    try:
        installation.serve()
        server = psutil.Process(installation.server.pid)
        ingest = installation.start("ingest", coming)
        memory = [web_megabytes(server)]
        with ThreadPoolExecutor(READERS) as threads:
            readers = [threads.submit(read, installation.local, seed, seconds) for seed in range(READERS)]
            for _second in range(seconds):
                time.sleep(1)
                memory.append(web_megabytes(server))
        answers = [answer for reader in readers for answer in reader.result()]
        ended = ingest.poll()
    finally:
        installation.stop()
    logs = "".join(process.log.read_text() for process in installation.processes)
    # Each figure is the median of a stretch, since the requests under way make single samples jump.
    third, stretch = seconds // 3, max(1, seconds // 18)
    early, middle, late = (statistics.median(memory[end - stretch : end]) for end in (third, 2 * third, seconds))
    print_table(
        [f"{READERS} readers for {seconds} s, during an ingest", "measured"],
        [
            *(
                (f"answers with {status}", f"{count:,}")
                for status, count in Counter(code for code, _ in answers).items()
            ),
            ("p95", f"{p95([taken for _, taken in answers]):.1f} s"),
            (
                f"MB in the web processes at 0, {third}, {2 * third} and {seconds} s",
                ", ".join(f"{megabytes:.0f}" for megabytes in (memory[0], early, middle, late)),
            ),
            ("MB at their peak", f"{max(memory):.0f}"),
            ("“database is locked” in the logs", logs.count("database is locked")),
            ("tracebacks in the logs", logs.count("Traceback")),
            ("the ingest", "ran throughout" if ended is None else f"ended early, with status {ended}"),
        ],
    )
    faults = sum(not status.isdigit() or status >= "500" for status, _ in answers) + logs.count("database is locked")
    print_targets(
        [
            Target(
                f"{READERS} readers during an ingest: 5xx or locked",
                f"{faults} of {len(answers):,}",
                "none",
                not faults and ended is None,
            ),
            Target(
                f"memory of the web processes under {READERS} readers",
                f"{early:.0f} MB after {third} s, {late:.0f} MB after {seconds} s",
                f"level: within {LEVEL:.0%}",
                late <= (1 + LEVEL) * early,
            ),
        ]
    )


if __name__ == "__main__":
    main()
