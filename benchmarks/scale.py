"""More workers, more pages, a huge record, and search over 100,000 documents."""

import random
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import check_output
from urllib.parse import quote

from benchmarks import corpus
from benchmarks.ingest import start_up
from benchmarks.measurement import Cost, cost_of, milliseconds, new_installation, p95, serving, size_of
from benchmarks.setup import print_table, scratch_folder
from benchmarks.targets import Target, print_targets
from tests.installations import MANAGE, Installation

PAGES = 10_000
ROUNDS = 3
WARM_UP = 20


def ingest(crawl: Path, cores: int, installation: Installation | None = None) -> Cost:
    cost = cost_of(installation or new_installation(), "ingest", crawl, "--workers", cores, cores=cores)
    return cost.less(start_up(cores))


def side_by_side(crawl: Path) -> float:
    """The seconds that two ingests take which share nothing but two cores. It shows what the machine allows."""
    with ThreadPoolExecutor(2) as threads:
        costs = threads.map(
            lambda other: cost_of(other, "ingest", crawl, "--workers", 1, cores=2),
            [new_installation(), new_installation()],
        )
        return max(cost.wall for cost in costs) - start_up(1).wall


def ingests(installation: Installation) -> list[Target]:
    """Leaves the large corpus in `installation`."""
    small, large = (corpus.write_pages(scratch_folder() / "made.warc.gz", count) for count in (PAGES, 10 * PAGES))
    rounds = [(ingest(small, 1), ingest(small, 2)) for _ in range(ROUNDS)]
    one, two = (sorted(costs, key=lambda cost: cost.wall)[ROUNDS // 2] for costs in zip(*rounds, strict=True))
    apart, tenfold = side_by_side(small), ingest(large, 2, installation)
    shares = [size_of(installation.home / name) / size_of(large) for name in ("hramba.sqlite3", "index")]
    print_table(
        ["made-up pages", "measured"],
        [
            (f"{PAGES:,} on one core and on two", ", ".join(f"{a.wall:.0f} and {b.wall:.0f} s" for a, b in rounds)),
            ("two separate ingests on two cores, against one on one", f"{2 * one.wall / apart:.2f} ×"),
            (f"{10 * PAGES:,} on two cores", f"{tenfold.wall:.0f} s, {tenfold.memory / 1e6:.0f} MB"),
            ("database and index, as shares of that WARC", "{:.0%} and {:.0%}".format(*shares)),
        ],
    )
    speed, slower, larger = one.wall / two.wall, tenfold.wall / two.wall, tenfold.memory / two.memory
    return [
        Target("two workers against one, on one file", f"{speed:.2f} ×", "at least 1.7", speed >= 1.7),
        Target("10 × the pages: time", f"{slower:.1f} ×", "at most 11", slower <= 11),
        Target("10 × the pages: memory", f"{larger:.2f} ×", "at most 1.5", larger <= 1.5),
    ]


def huge_record() -> Target:
    crawl = corpus.write_huge_page(scratch_folder() / "huge.warc", 2 * 10**9)
    memory = cost_of(new_installation(), "ingest", crawl, "--in-place").memory / 1e6
    crawl.unlink()
    return Target("a 2 GB record of HTML: memory", f"{memory:.0f} MB", "under 500", memory < 500)


def requests(installation: Installation) -> list[Target]:
    installation.python("from ingest.jobs.runner import run_now; run_now('frequencies')")
    ids = installation.python(
        "from ingest.archive.models import Document as D; print(*D.objects.values_list('id', flat=True))"
    )
    pages = {
        ("search page with facets and snippets", 200): [
            f"/search?q={quote(query)}" for query in corpus.queries(300 + WARM_UP)
        ],
        ("similar pages", 300): [
            f"/documents/{document_id}/similar" for document_id in random.Random(5).sample(ids.split(), 100 + WARM_UP)
        ],
    }
    rows = []
    with serving(installation) as client:
        for (name, target), paths in pages.items():
            taken = milliseconds(client, paths)[WARM_UP:]
            measured = f"p95 {p95(taken):.0f} ms, median {statistics.median(taken):.0f}"
            what = f"{name}, {10 * PAGES:,} documents, by HTTP"
            rows.append(Target(what, measured, f"p95 under {target}", p95(taken) < target))
    return rows


def help_time() -> Target:
    start = time.monotonic()
    check_output([sys.executable, MANAGE, "--help"])
    seconds = time.monotonic() - start
    return Target("`hramba --help`", f"{seconds:.2f} s", "under 0.5", seconds < 0.5)


def main() -> None:
    large = new_installation()
    print_targets([*ingests(large), huge_record(), *requests(large), help_time()])


if __name__ == "__main__":
    main()
