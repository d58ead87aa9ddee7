"""Pages, start-up and a rule change, in an archive and in one with ten times the captures. Nothing is cached.

The corpus has ten times the sites too, and its largest site grows with it. The timeline's URL and the rule's site
stay as they are, since they are what is asked about. Give the smaller number of pages as an argument.
"""

import sys
import time
from collections.abc import Callable

from benchmarks import corpus
from benchmarks.setup import print_table, scratch_folder, start_django
from benchmarks.targets import Target, print_targets

PAGES = 2_000
SAMPLE_PAGES = 400
RULES = 2_000
REPEATS = 9
MAX_GROWTH, MAX_WITH_RULES = 1.5, 2
GROWTH_TARGETS = ("front page", "site page", "timeline", "start-up", "a rule change")
RULE_TARGETS = ("front page", "list of sites")

Actions = dict[str, Callable[[], object]]


def cpu_milliseconds(action: Callable[[], object]) -> float:
    """The least of several runs, since whatever else the machine does only adds to it."""
    from django.core.cache import cache

    taken = []
    for _ in range(REPEATS):
        cache.clear()
        start = time.process_time()
        action()
        taken.append(1000 * (time.process_time() - start))
    return min(taken)


def pages() -> Actions:
    from django.test import Client

    from tests.grown_archive import LARGEST_SITE, MUCH_CAPTURED

    client = Client(SERVER_NAME="localhost")

    def get(path: str) -> Callable[[], None]:
        def action() -> None:
            if (status := client.get(path).status_code) != 200:
                raise SystemExit(f"{path} answered {status}.")

        return action

    paths = {
        "front page": "/",
        "list of sites": "/sites",
        "site page": f"/sites/{LARGEST_SITE}",
        "timeline": f"/web/*/{MUCH_CAPTURED}",
        "metrics": "/metrics",
    }
    return {name: get(path) for name, path in paths.items()}


def start_up() -> None:
    """What a start does with the archive, as if it were the first. Importing the code would only blur the figure."""
    from ingest.jobs.models import Job
    from ingest.jobs.registry import job_kinds
    from ingest.jobs.runner import run_now
    from portal.home import prepare_home

    Job.objects.all().delete()
    prepare_home()
    for kind in job_kinds().values():
        if kind.at_start:
            run_now(kind.name)


def rule_change(follow: Callable[[], None]) -> None:
    """Close a site and open it again."""
    from ingest.access.rules import add_rule, remove_rule

    rule = add_rule("domain", corpus.page_url(1), "hide")
    follow()
    remove_rule(rule)
    follow()


def measure(actions: Actions) -> dict[str, float]:
    return {name: cpu_milliseconds(action) for name, action in actions.items()}


def main() -> None:
    start_django()
    from django.conf import settings

    from ingest.archive.models import Capture, Rule
    from ingest.describe.graph.loader import GraphLoader
    from ingest.describe.records.policy_changes import announce_policy_changes
    from ingest.jobs.outbox import drain
    from ingest.jobs.runner import run_now
    from ingest.pipeline.intake import IngestOptions, ingest_paths
    from ingest.summaries.recounts import finish_recounts
    from tests.grown_archive import LARGEST_SITE, grow_to
    from tests.rule_mix import rule_mix

    settings.HRAMBA_REQUESTS_PER_MINUTE = 10**9
    small = int(sys.argv[1]) if sys.argv[1:] else PAGES
    sample = corpus.write_pages(scratch_folder() / "sample.warc.gz", min(SAMPLE_PAGES, small // 2))
    ingest_paths([sample], IngestOptions(workers=1))
    loader = GraphLoader()

    def follow() -> None:
        """Bring the counts, the OAI-PMH headers and the RDF store up to date with the rules."""
        finish_recounts()
        announce_policy_changes()
        drain("listings")
        drain("rdf")
        while loader.step():
            pass

    follow()
    actions, times = pages() | {"start-up": start_up, "a rule change": lambda: rule_change(follow)}, []
    for size in (small, 10 * small):
        grow_to(size)
        run_now("frequencies")
        times.append(measure(actions))
    loader.close()
    captures = Capture.objects.exclude(site=LARGEST_SITE).order_by("id").values_list("id", "url")
    Rule.objects.bulk_create(rule_mix(list(captures), RULES))
    finish_recounts()
    (before, after), ruled = times, measure({name: actions[name] for name in RULE_TARGETS})
    print_table(
        ["CPU ms", f"{small:,} pages", f"{10 * small:,} pages", f"and {RULES:,} rules"],
        [(name, *(f"{row[name]:.1f}" if name in row else "" for row in (before, after, ruled))) for name in actions],
    )

    def target(what: str, ratio: float, most: float) -> Target:
        return Target(what, f"{ratio:.2f} ×", f"at most {most}", ratio <= most)

    grown = [target(f"{name}, 10 × the captures", after[name] / before[name], MAX_GROWTH) for name in GROWTH_TARGETS]
    closed = [target(f"{name}, {RULES:,} rules", ruled[name] / after[name], MAX_WITH_RULES) for name in RULE_TARGETS]
    print_targets([*grown, *closed])


if __name__ == "__main__":
    main()
