"""Fetch the home pages of a list of domains and their links, and tell what each domain is.

After a kill, the same command goes on where it stopped.
"""

import sys
from collections import Counter
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from ingest.archive.collections import ensure_collection
from ingest.collect.survey.harvester import DEFAULT_COLLECTION, HarvestLimits, job_arguments, plan_harvest
from ingest.collect.survey.seed_lists import MAX_BYTES, read_domains
from ingest.collect.survey.verdicts import DomainState
from ingest.commands import HrambaCommand
from ingest.exceptions import Refusal
from ingest.jobs.runner import run_now


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        defaults = HarvestLimits()
        parser.add_argument("list", metavar="LIST", help="a text or CSV file of domains; - for standard input")
        parser.add_argument("--collection", default=DEFAULT_COLLECTION, metavar="NAME", help="default: %(default)s")
        parser.add_argument("--unpublished", action="store_true", help="keep a new collection from the public")
        for flag, kind, meaning in (
            ("depth", int, "links to follow from the home page"),
            ("pages", int, "the most pages of one domain"),
            ("hosts", int, "domains to visit at once"),
            ("delay", float, "seconds between requests to one host"),
        ):
            text = f"{meaning} (default: %(default)s)"
            parser.add_argument(f"--{flag}", type=kind, default=getattr(defaults, flag), metavar="N", help=text)

    def handle(self, *args: Any, **options: Any) -> None:
        limits = HarvestLimits(options["depth"], options["pages"], options["hosts"], options["delay"])
        seeds = read_domains(_read(options["list"]))
        for line in seeds.skipped:
            self.warn(line.message)
        collection = ensure_collection(options["collection"], published=not options["unpublished"])
        harvest = plan_harvest(seeds.starts, collection, limits)
        if done := harvest.visits.exclude(cause="").count():
            self.warn(f"Going on with an unfinished harvest: {done} of {len(seeds.starts)} domains are done.")
        with self.progress("Harvesting") as report:
            run_now("harvest", report=report, **job_arguments(harvest, limits))
        states: Counter[DomainState] = Counter()
        for visit in harvest.visits.order_by("id").defer("sketch").iterator():
            states[visit.verdict.state] += 1
            if options["json"]:
                self.write_json(visit.as_json())
            else:
                self.write_row(*map(visit.as_json().get, ("domain", "state", "pages", "reason")))
        self.warn(f"{collection.name}: " + ", ".join(f"{states[state]} {state.value}" for state in DomainState))
        self.exit_if_failed(seeds.faults)


def _read(name: str) -> bytes:
    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as stream:
            return stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise Refusal(f"{name} cannot be read: {error.strerror}.") from None
