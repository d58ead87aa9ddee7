"""Give the lemma of each word of standard input.

For each line it writes a JSON line with the words, their lemmas and which are content words.
"""

import sys
from typing import Any

from django.core.management.base import CommandParser

from ingest.commands import HrambaCommand
from ingest.text.analysis import analyse
from ingest.text.charsets import decode
from ingest.text.languages import typed_language


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--lang", default="sl", help="the text's language, such as sl, hr or en (default: sl)")

    def handle(self, *args: Any, lang: str, **options: Any) -> None:
        language = typed_language(lang)
        for line in map(decode, sys.stdin.buffer):
            words = analyse(line, language)
            self.write_json([{"form": word.form, "lemma": word.lemma, "content": word.content} for word in words])
            self.stdout.flush()
