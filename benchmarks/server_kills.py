"""Two workers on the servers, killed at seeded random moments: `python -m benchmarks.server_kills [KILLS]`.

In each run they share ingests, snapshots, a reindex, a training and all that is derived, and one of them schedules.
A killed worker is started again, as systemd would. Nothing else helps them.
"""

import json
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks import corpus
from benchmarks.servers import on_the_servers, split, stopped_store, wait_until_derived
from benchmarks.setup import print_table, scratch_folder
from benchmarks.targets import Target, print_targets
from tests.installations import Installation
from tests.kills import add_pages_to_cite, import_labelled_records, state_of
from tests.sites import Site

KILLS = 8
KILLS_IN_A_RUN = 2
"""A job that loses its worker three times fails by design."""
FILES, PAGES_IN_A_FILE = 4, 150
DERIVED_TABLES = ("pipeline_enrichment", "metadata_listing")
ORDER = """
import json
from ingest.jobs.runner import enqueue
from ingest.pipeline.intake import IngestOptions, ingest_paths
from perma.snapshots.snapshot_jobs import SnapshotOrder, order_snapshot

first, *others = {files}
ingest_paths([first], IngestOptions(workers=1))
for path in others:
    enqueue("ingest", paths=[path], intake={{"workers": 1}})
enqueue("reindex")
enqueue("udc-train")
print(json.dumps([order_snapshot(SnapshotOrder(url)).code for url in {urls}]))
"""


class Run:
    """One installation with its work ordered."""

    def __init__(self, template: Installation, files: list[Path], urls: list[str], chance: random.Random) -> None:
        self.installation, self.chance = on_the_servers(template), chance
        self.installation.env["HRAMBA_LEASE_SECONDS"] = "6"
        self.links = json.loads(self.installation.python(ORDER.format(files=list(map(str, files)), urls=urls)))
        self.kills, self.seconds = 0, 0.0

    def finish(self, moments: list[float]) -> dict[str, Any]:
        """Let two workers finish, kill one at each of the `moments` in seconds, and give the archive's state."""
        installation, start = self.installation, time.monotonic()
        installation.start("rdf")
        workers = [installation.start("worker", "--scheduler") for _ in range(2)]

        def kill_when_due() -> None:
            if self.kills < len(moments) and time.monotonic() - start >= sorted(moments)[self.kills]:
                installation.kill(workers.pop(self.chance.randrange(2)))
                workers.append(installation.start("worker", "--scheduler"))
                self.kills += 1

        wait_until_derived(installation, kill_when_due)
        self.seconds = time.monotonic() - start
        installation.stop()
        state: dict[str, Any] = state_of(installation, self.links)
        state |= {table: installation.ask(f"SELECT count(*) FROM {table}") for table in DERIVED_TABLES}
        state["graphs"] = len(list(stopped_store(installation).named_graphs()))
        installation.discard()
        return state


def main() -> None:
    kills = int(sys.argv[1]) if sys.argv[1:] else KILLS
    template, site = on_the_servers(), Site()
    import_labelled_records(template)
    crawl = corpus.write_pages(scratch_folder() / "made.warc.gz", FILES * PAGES_IN_A_FILE)
    work = (template, split(crawl, PAGES_IN_A_FILE), add_pages_to_cite(site))
    calm = Run(*work, random.Random())
    undisturbed = calm.finish([])
    if undisturbed["failed"] or undisturbed["unresolved"] or len(undisturbed["captures"]) != FILES * PAGES_IN_A_FILE:
        raise SystemExit(f"The undisturbed run went wrong: {undisturbed['failed']}")

    def disturb(seed: int) -> tuple[int, list[str]]:
        run = Run(*work, chance := random.Random(seed))
        state = run.finish([chance.uniform(0.15, 0.9) * calm.seconds for _ in range(KILLS_IN_A_RUN)])
        return run.kills, [name for name in state if state[name] != undisturbed[name]]

    with ThreadPoolExecutor(2) as threads:
        runs = list(threads.map(disturb, range(-(-kills // KILLS_IN_A_RUN))))
    site.stop()
    made, harmless = sum(count for count, _ in runs), sum(count for count, differing in runs if not differing)
    differing = ", ".join(sorted({name for _, names in runs for name in names}))
    print_table(
        ["runs", "kills", "in runs equal to an undisturbed one", "differing in"],
        [(len(runs), made, harmless, differing)],
    )
    what = "kills that lost nothing, of two workers on the servers"
    print_targets([Target(what, f"{harmless} of {made}", "all", made > 0 and not differing)])


if __name__ == "__main__":
    main()
