"""List, add, remove and find citation styles.

`add` takes a CSL file, or the name of a published style, such as oscola. `find` searches those names.
"""

from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from ingest.commands import HrambaCommand
from ingest.exceptions import Refusal
from perma.citations.csl import style_files
from perma.citations.styles import styles


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", nargs="?", default="list", choices=["list", "add", "remove", "find"])
        parser.add_argument("names", nargs="*", metavar="FILE|NAME", help="styles to add or remove, or words to find")

    def handle(self, *args: Any, action: str, names: list[str], **options: Any) -> None:
        if (action == "list") == bool(names):
            raise Refusal(_("Give add, remove and find at least one name, and list none."))
        errors = {}
        if action == "find":
            self._write_names(style_files.published_names(" ".join(names)), options["json"])
            return
        for name in names:
            try:
                _add(name) if action == "add" else style_files.remove_style(name)
            except Refusal as refusal:
                errors[name] = str(refusal)
        if action == "list":
            errors = style_files.unusable_files()
        if options["json"]:
            self.write_json({"styles": styles(), "errors": [{"style": key, "message": errors[key]} for key in errors]})
        else:
            for key, name in styles().items():
                self.write_row(key, name)
            for key, message in errors.items():
                self.warn(f"{key}: {message}")
        self.exit_if_failed(errors)

    def _write_names(self, names: list[str], as_json: bool) -> None:
        if as_json:
            self.write_json({"published": names})
        else:
            for name in names:
                self.write_row(name)


def _add(name: str) -> None:
    path = Path(name)
    if not (path.is_file() or path.suffix or path.name != name):
        style_files.add_published_style(name)
        return
    try:
        with path.open("rb") as file:
            style_files.add_style(file, path.name)
    except OSError as error:
        raise Refusal(f"{error.strerror}.") from None
