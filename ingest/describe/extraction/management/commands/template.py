"""List, import, export and remove extraction templates.

A change redrafts the matching pages.
"""

from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from ingest.commands import HrambaCommand
from ingest.describe.extraction import saved_templates
from ingest.describe.extraction.template_parser import read_source
from ingest.exceptions import Refusal
from ingest.jobs.outbox import drain_index
from ingest.jobs.runner import run_now


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", choices=["list", "import", "export", "remove"])
        parser.add_argument("names", nargs="*", metavar="FILE|NAME", help="files to import, or one template's name")
        parser.add_argument("--replace", action="store_true", help="import over what a librarian has saved")

    def handle(self, *args: Any, action: str, names: list[str], **options: Any) -> None:
        if options["replace"] and action != "import":
            raise Refusal(_("--replace goes only with import."))
        if action == "list":
            self._list(options["json"])
        elif not names or (action != "import" and len(names) > 1):
            raise Refusal(_("Give the files to import, or the name of one template to export or remove."))
        elif action == "export":
            source = saved_templates.saved_template(names[0]).source
            if options["json"]:
                self.write_json({"name": names[0], "source": source})
            else:
                self.stdout.write(source)
        elif action == "import":
            self._redraft(_import([_source(Path(name)) for name in names], options["replace"]), options["json"])
        else:
            saved_templates.remove_template(names[0])
            self._redraft(names, options["json"])

    def _list(self, as_json: bool) -> None:
        templates = [template for _name, template in sorted(saved_templates.saved_templates().items())]
        if as_json:
            rows = [{"name": saved.name, "extends": saved.extends, "match": saved.patterns} for saved in templates]
            self.write_json({"templates": rows})
            return
        for template in templates:
            self.stdout.write(f"{template.name}\t{' '.join(template.patterns)}")

    def _redraft(self, names: list[str], as_json: bool) -> None:
        with self.progress(_("Redrafting")) as report:
            pages = run_now("redraft", report=report, templates=names).total
        drain_index()
        if as_json:
            self.write_json({"templates": names, "pages": pages})
        else:
            self.stdout.write(_("%(names)s: pages redrafted: %(pages)d") % {"names": ", ".join(names), "pages": pages})


def _import(sources: list[bytes], replace: bool) -> list[str]:
    if replace:
        return saved_templates.save_templates(sources)
    try:
        return saved_templates.import_templates(sources, seen={}, replace_own=True)
    except saved_templates.TemplateConflict as conflict:
        raise Refusal(f"{conflict} {_('Export it to compare, or add --replace.')}") from None


def _source(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return read_source(file, str(path))
    except OSError as error:
        raise Refusal(f"{path}: {error.strerror}.") from None
