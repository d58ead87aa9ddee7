"""Search the archive as the public would."""

from itertools import islice
from typing import Any

from django.core.management.base import CommandParser

from ingest.access import Policy
from ingest.characters import for_terminal
from ingest.commands import HrambaCommand
from ingest.exceptions import Refusal
from ingest.jobs.scheduler import warn_of_waiting_work
from search.engines.interface import Sort
from search.query.tree import MatchMode

DEFAULT_LIMIT = 10


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("query", nargs="+", help="put -- before a query that begins with a minus")
        parser.add_argument("--limit", type=int, help=f"how many hits (default: {DEFAULT_LIMIT}; with --format, all)")
        parser.add_argument("--offset", type=int, default=0, help="how many hits to pass over")
        parser.add_argument("--sort", choices=[sort.value for sort in Sort], default=Sort.RELEVANCE.value)
        parser.add_argument(
            "--match",
            choices=[mode.value for mode in MatchMode],
            default=MatchMode.ALL.value,
            help="all: pages with every word (default); best: the pages that fit best",
        )
        parser.add_argument("--format", type=str.lower, choices=["csv", "jsonl"], help="write the hits in this format")

    def handle(self, *args: Any, **options: Any) -> None:
        from search.results.exports import csv_export, jsonl_export
        from search.results.searcher import all_hits, search

        query, limit, offset = " ".join(options["query"]), options["limit"], options["offset"]
        if min(limit or 0, offset) < 0:
            raise Refusal("--limit and --offset cannot be negative.")
        if _asks_for_subjects(query, MatchMode(options["match"])):
            warn_of_waiting_work(self.warn)
        if options["format"]:
            if options["json"] and options["format"] == "csv":
                raise Refusal("Choose either --json or --format csv.")
            hits = all_hits(query, Policy.load(), sort=options["sort"], match=options["match"])
            export = csv_export if options["format"] == "csv" else jsonl_export
            for line in export(islice(hits, offset, None if limit is None else offset + limit)):
                self.stdout.write(line, ending="")
            return
        limit = DEFAULT_LIMIT if limit is None else limit
        results = search(query, Policy.load(), limit=limit, offset=offset, sort=options["sort"], match=options["match"])
        if options["json"]:
            self.write_json(results.as_json())
            return
        for hit in results.hits:
            self.stdout.write(self.style.MIGRATE_LABEL(for_terminal(hit.title or hit.url)))
            dates = [f"published {hit.published}"] if hit.published else []
            dates.append(f"captured {hit.capture.time:%Y-%m-%d}" if hit.capture else "library item")
            self.stdout.write(f"  {for_terminal(hit.url)}  {', '.join(dates)}")
            if hit.by_meaning:
                self.stdout.write("  Found by meaning")
            elif hit.missing:
                self.stdout.write(f"  Lacks: {for_terminal(', '.join(hit.missing))}")
            parts = (self.style.SUCCESS(text) if marked else for_terminal(text) for text, marked in hit.snippet.parts)
            self.stdout.write(f"  {''.join(parts)}\n\n")
        fitting = " by best match" if results.match is MatchMode.BEST else ""
        about = "" if results.exact else "About "
        self.stdout.write(f"{about}{results.total:,} {'page' if results.total == 1 else 'pages'}{fitting}.")
        if results.suggestion:
            self.stdout.write(f"Did you mean: {results.suggestion}")


def _asks_for_subjects(query: str, mode: MatchMode) -> bool:
    from search.query.parser import parse
    from search.query.tree import TextQuery, leaves
    from search.results.field_filters import UDC_FIELDS

    return any(
        leaf.zone == "subject" if isinstance(leaf, TextQuery) else leaf.operator in UDC_FIELDS
        for leaf, _negated in leaves(parse(query, mode).root)
    )
