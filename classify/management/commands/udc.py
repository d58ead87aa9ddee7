"""Parse UDC notations, load a scheme, import classed records, train, evaluate and suggest."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.core.management.base import CommandParser

from classify.udc.notation import MAX_DEPTH, parse
from ingest.commands import INPUT_FAILED, HrambaCommand
from ingest.exceptions import Refusal
from ingest.jobs.runner import enqueue_once, run_now

if TYPE_CHECKING:
    from classify.udc.readers.records import ParsedRecords

MAX_LINE = 8 * 2**20
ERRORS_SHOWN = 20


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)

        def action(name: str, summary: str) -> argparse.ArgumentParser:
            added = actions.add_parser(name, help=summary, description=summary)
            added.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="write JSON")
            return added

        action("parse", "take apart the notation on each line of standard input")
        load = action("load", "use a scheme: SKOS (RDF/XML or Turtle) or CSV, gzipped or not")
        load.add_argument("file", type=Path)
        load.add_argument("--edition", help="its name in records; by default the file's name and version")
        importing = action("import", "learn from classed records: MARC, CSV or JSON Lines, gzipped or not")
        importing.add_argument("files", type=Path, nargs="+", metavar="file")
        importing.add_argument(
            "--replace", action="store_true", help="forget the records imported before, if all is read"
        )
        train = action("train", "train a model, and use it if it does no worse on records held aside")
        train.add_argument("--queue", action="store_true", help="leave the work to a worker")
        action("eval", "score the suggestions on a file of classed records").add_argument("file", type=Path)
        suggest = action("suggest", 'suggest classes for each line {"title", "text", "lang"} of standard input')
        suggest.add_argument("--limit", type=_count, default=5, help="at most so many for each line (default 5)")
        suggest.add_argument(
            "--depth", type=int, choices=range(1, MAX_DEPTH + 1), help="rank classes of so many digits"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        self.as_json = options["json"]
        getattr(self, f"handle_{options['action']}")(options)

    def handle_parse(self, options: dict[str, Any]) -> None:
        failed = False
        for line in _lines():
            try:
                notation = parse(line)
                found = {"main": notation.main, "auxiliaries": notation.auxiliaries, "error": None}
                self.write_json({"notation": notation.text, **found})
            except Refusal as refusal:
                failed = True
                self.write_json({"notation": line[:1000], "main": [], "auxiliaries": [], "error": str(refusal)})
            self.stdout.flush()
        self.exit_if_failed(failed)

    def handle_load(self, options: dict[str, Any]) -> None:
        from classify.udc.editions import load_edition
        from classify.udc.readers.schemes import read_scheme

        try:
            found = read_scheme(options["file"])
        except Refusal as refusal:
            self.warn(f"{options['file']}: {refusal}")
            raise SystemExit(INPUT_FAILED) from None
        edition = load_edition(found.entries, options["edition"] or found.edition)
        self._write_result(
            {"edition": edition.name, "classes": len(found.entries), "skipped": found.skipped},
            "Loaded {classes} classes as the edition “{edition}”; skipped {skipped} without a notation of their own.",
        )

    def handle_import(self, options: dict[str, Any]) -> None:
        from classify.udc.drafts import start_redrafting
        from classify.udc.examples import import_examples, labelled_texts
        from classify.udc.readers.records import read_records

        readings = {path: read_records(path) for path in options["files"]}
        errors = [error for path, reading in readings.items() for error in self._errors(path, reading)]
        records = labelled_texts([record for reading in readings.values() for record in reading.records])
        if new := import_examples(records, replace=options["replace"] and not errors):
            start_redrafting()
        skipped = sum(reading.skipped for reading in readings.values())
        shortened = sum(reading.shortened for reading in readings.values())
        self._write_result(
            {"records": len(records), "new": new, "skipped": skipped, "shortened": shortened, "errors": errors},
            "Read {records} records, {new} of them new. Skipped {skipped} without a class or text, "
            "and took only the leading number of {shortened} malformed notations.",
        )
        self.exit_if_failed(errors)

    def handle_train(self, options: dict[str, Any]) -> None:
        from classify.udc.examples import all_examples
        from classify.udc.trainer import require_enough

        require_enough(all_examples())
        if options["queue"]:
            self._write_result({"job": str(enqueue_once("udc-train").id)}, "Queued as job {job}.")
            return
        with self.progress("Training") as report:
            result: Any = run_now("udc-train", report=report).result
        self._write_result(
            result,
            "Model {version}, from {records} records, scored {score:.3f} on {held_aside} held aside, against "
            "{former_score:.3f}. " + ("It is now in use." if result["adopted"] else "It is not used."),
        )

    def handle_eval(self, options: dict[str, Any]) -> None:
        from classify.udc.current_classifier import current_classifier
        from classify.udc.evaluation import CONFIDENT, evaluate
        from classify.udc.readers.records import read_records

        reading, classifier = read_records(options["file"]), current_classifier()
        errors = self._errors(options["file"], reading)
        depths = {depth: scores.as_json() for depth, scores in evaluate(classifier, reading.records).items()}
        if self.as_json:
            self.write_json(
                {"records": len(reading.records), "model": classifier.version, "depths": depths, "errors": errors}
            )
        elif reading.records:
            self.stdout.write(f"digits  records  first right  one of three  scored {CONFIDENT}+  of those right")
            for depth, scores in depths.items():
                cells = [
                    "–" if cell is None else f"{cell:.3f}" if isinstance(cell, float) else cell
                    for cell in scores.values()
                ]
                self.stdout.write("{:>6}{:>9}{:>13}{:>14}{:>13}{:>16}".format(depth, *cells))
        self.exit_if_failed(errors)

    def handle_suggest(self, options: dict[str, Any]) -> None:
        from classify.udc.current_classifier import current_classifier
        from classify.udc.readers.records import json_object, record_from
        from classify.udc.suggestions import SuggestOptions, suggest

        classifier, asked, failed = current_classifier(), SuggestOptions(options["limit"], options["depth"]), False
        for number, line in enumerate(_lines(), 1):
            try:
                record = record_from(json_object(line.strip() or "{}"))
                text = classifier.read(record.title, record.text, record.language)
                self.write_json([suggestion.as_json() for suggestion in suggest(classifier, text, asked)])
            except Refusal as refusal:
                failed = True
                self.warn(f"Line {number}: {refusal}")
                self.write_json([])
            self.stdout.flush()
        self.exit_if_failed(failed)

    def _write_result(self, result: dict[str, Any], sentence: str) -> None:
        if self.as_json:
            self.write_json(result)
        else:
            self.stdout.write(sentence.format_map(result))

    def _errors(self, path: Path, reading: "ParsedRecords") -> list[dict[str, object]]:
        for line, message in reading.errors[:ERRORS_SHOWN]:
            self.warn(f"{path}:{line}: {message}" if line else f"{path}: {message}")
        if len(reading.errors) > ERRORS_SHOWN:
            self.warn(f"{path}: {len(reading.errors) - ERRORS_SHOWN} more; --json lists them all.")
        return [{"file": str(path), "line": line, "message": message} for line, message in reading.errors]


def _count(typed: str) -> int:
    if not typed.isdecimal() or not int(typed):
        raise argparse.ArgumentTypeError("it must be a whole number from 1 up")
    return int(typed)


def _lines() -> Iterator[str]:
    """Yield the lines of standard input as they arrive. Of an overlong line only the start is kept."""
    from ingest.text.charsets import decode

    while line := sys.stdin.buffer.readline(MAX_LINE):
        rest = line
        while len(rest) == MAX_LINE and not rest.endswith(b"\n"):
            rest = sys.stdin.buffer.readline(MAX_LINE)
        yield decode(line).strip("\r\n\ufeff")
