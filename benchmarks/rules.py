"""What 2,000 access rules cost a reader: the same requests by HTTP with the rules and with none.

The rules are the mix of `tests.rule_mix`. They are added and removed while the server runs.
"""

import argparse
import json
import os
import statistics
from pathlib import Path
from urllib.parse import quote

from benchmarks import corpus
from benchmarks.measurement import milliseconds, serving
from benchmarks.setup import print_table, scratch_folder
from benchmarks.targets import Target, print_targets
from tests.installations import Installation

RULES = 2_000
SEARCHES, REQUESTS, WARM_UP = 20, 20, 4
TARGETED = ("search", "list of sites", "replay", "front page")
ADD_RULES = f"""
import json
from ingest.access import Policy
from ingest.archive.models import Capture, Rule
from ingest.summaries.recounts import finish_recounts
from tests.rule_mix import rule_mix
Rule.objects.bulk_create(rule_mix(list(Capture.objects.order_by("id").values_list("id", "url")), {RULES}))
finish_recounts()
readable = Policy.load().captures(readable=True).select_related("document").order_by("id")[:{REQUESTS + WARM_UP}]
print(json.dumps([(capture.timestamp, capture.url, capture.document.resource_id) for capture in readable]))
"""
REMOVE_RULES = """
from ingest.archive.models import Rule
from ingest.summaries.recounts import finish_recounts
Rule.objects.all().delete()
finish_recounts()
"""


def searches(turn: int) -> list[str]:
    """Return other searches for each turn, since a server remembers its answers. Two are for the commonest words."""
    count = SEARCHES + WARM_UP - 2
    queries = [*list(corpus.queries(count * (turn + 1)))[-count:], *corpus.SMALL_WORDS[2 * turn :][:2]]
    return [f"/search?q={quote(query)}" for query in queries]


def requests_for(readable: list[tuple[str, str, str]]) -> dict[str, list[str]]:
    """Return the paths to ask for, which are open with the rules too."""
    return {
        "search": searches(0),
        "list of sites": [f"/sites?page={number % 3 + 1}" for number in range(len(readable))],
        "replay": [f"/web/{timestamp}id_/{url}" for timestamp, url, _resource in readable],
        "front page": ["/"] * len(readable),
        "replay with its frame": [f"/web/{timestamp}/{url}" for timestamp, url, _resource in readable],
        "CDX": [f"/cdx?url={url}" for _timestamp, url, _resource in readable],
        "timeline": [f"/web/*/{url}" for _timestamp, url, _resource in readable],
        "record": [f"/records/{resource}" for _timestamp, _url, resource in readable],
    }


def measure(name: str, installation: Installation, crawl: Path) -> list[Target]:
    installation.env["HRAMBA_REQUESTS_PER_MINUTE"] = str(10**9)
    installation.run("migrate")
    installation.run("ingest", crawl)
    with serving(installation) as client:
        requests = requests_for(json.loads(installation.python(ADD_RULES)))

        def means() -> list[float]:
            return [statistics.mean(milliseconds(client, paths)[WARM_UP:]) for paths in requests.values()]

        # The workers load their libraries and the rules, and a search server compiles its code.
        milliseconds(client, [*searches(1), *(paths[0] for paths in list(requests.values())[1:] for _ in range(4))])
        ruled = means()
        installation.python(REMOVE_RULES)
        rows = list(zip(requests, means(), ruled, strict=True))
    print_table(
        [name, "mean ms with no rules", f"with {RULES:,}", "ratio"],
        [(what, f"{free:.1f}", f"{taken:.1f}", f"{taken / free:.2f}") for what, free, taken in rows],
    )
    return [
        Target(
            f"{what} with {RULES:,} rules against none, {name}", f"{taken / free:.2f} ×", "at most 2", taken <= 2 * free
        )
        for what, free, taken in rows
        if what in TARGETED
    ]


def main(pages: int = 6_000) -> None:
    crawl = corpus.write_recrawls(scratch_folder() / "made.warc.gz", pages)
    targets = measure("SQLite and Tantivy", Installation(scratch_folder()), crawl)
    database, search = os.environ.get("TEST_POSTGRES_URL"), os.environ.get("TEST_ELASTICSEARCH_URL")
    if database and search:
        installation = Installation(scratch_folder())
        try:
            installation.use_postgres(database)
            installation.use_search_server(search)
            targets += measure("PostgreSQL and Elasticsearch", installation, crawl)
        finally:
            installation.processes.clear()  # They have ended, and their logs are no part of the result.
            installation.close()
    else:
        print("No servers are named: start .ci/services/postgres and elasticsearch, and export what they print.\n")
    print_targets(targets)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=int, nargs="?", default=6_000)
    main(parser.parse_args().pages)
