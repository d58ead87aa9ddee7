"""The checks that a CSL file must pass, each with a refusal that names the cause."""

from copy import deepcopy
from dataclasses import replace
from datetime import date
from graphlib import CycleError, TopologicalSorter
from itertools import product
from typing import Any

from citeproc import SCHEMA_PATH
from django.utils.translation import gettext as _
from lxml import etree

from ingest.exceptions import Refusal
from ingest.metadata.names.parser import AuthorName, body
from perma.citations.csl.elements import NAMESPACE, EndlessStyle
from perma.citations.csl.processor import Processor
from perma.citations.works import CitedWork

MAX_BYTES = 1 << 20
PREFIXES = {"cs": NAMESPACE}
SMALLEST_STYLE = (
    f'<style xmlns="{NAMESPACE}" class="note" version="1.0"><info><title/><id/><updated>2000-01-01T00:00:00Z</updated>'
    '</info><citation><layout><text value=""/></layout></citation></style>'
)
SAMPLE = CitedWork(
    code="3222-222N",
    title="Lutke v mestu",
    authors=(AuthorName("Novak", "Ana Marija"), body("Računsko sodišče")),
    site="Mestni list",
    issued=(2020, 3, 5),
    language="sl",
    url="https://list.example/lutke",
    captured=date(2024, 9, 17),
    archive="Hramba",
    link="https://archive.example/p/3222-222N",
)
"""The work on which a style is tried and shown."""


def valid_tree(content: bytes) -> Any:
    """Parse a style, and refuse it unless it is valid CSL."""
    if len(content) > MAX_BYTES:
        raise Refusal(_("A style's file can have at most 1 MiB."))
    try:
        root = etree.fromstring(content, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        message = _("This is not a CSL style: it is not XML, or is damaged at line %(line)d.")
        raise Refusal(message % {"line": error.lineno or 1}) from None
    if root.tag != f"{{{NAMESPACE}}}style" or root.getroottree().docinfo.doctype:
        raise Refusal(_("This is not a CSL style. Save the style's own .csl file, not a page that shows it."))
    schema = etree.RelaxNG(file=SCHEMA_PATH)
    if not schema.validate(root):
        part = next((part for part in root.iterchildren("{*}*") if not schema.validate(_alone(part))), root)
        place = {"element": etree.QName(part).localname, "line": part.sourceline}
        raise Refusal(_("The style is not valid CSL 1.0.2. The fault is in <%(element)s>, from line %(line)d.") % place)
    calls = {macro.get("name"): macro.xpath(".//@macro") for macro in root.iterfind("cs:macro", PREFIXES)}
    if missing := set(root.xpath("//@macro")) - calls.keys():
        raise Refusal(_("The style calls the macro “%(name)s”, which it does not define.") % {"name": min(missing)})
    try:
        TopologicalSorter(calls).prepare()
    except CycleError as cycle:
        raise Refusal(_("The style's macro “%(name)s” calls itself.") % {"name": cycle.args[1][0]}) from None
    return root


def try_out(processor: Processor) -> None:
    """Render a work with and without each optional part, so that a style cannot later break a link's page."""
    kinds = product((SAMPLE.authors, ()), (SAMPLE.issued, ()), ("Mohor", ""))
    works = [replace(SAMPLE, authors=authors, issued=issued, publisher=name) for authors, issued, name in kinds]
    try:
        processor.order(works)
        for work in works:
            processor.entry(work, 1)
            processor.note(work)
    except (EndlessStyle, RecursionError):
        raise Refusal(_("The style's macros call each other too many times.")) from None
    except Exception as error:  # citeproc-py has no exception of its own for what it does not support.
        raise Refusal(_("The style uses something that cannot be rendered: %(cause)s.") % {"cause": error}) from error


def _alone(part: Any) -> Any:
    """Put one part of a style into an empty one. Of a whole style, libxml2 names a line far from the fault."""
    style, name = etree.fromstring(SMALLEST_STYLE), etree.QName(part).localname
    if name in ("info", "citation"):
        style[name == "citation"] = deepcopy(part)
    else:
        style.append(deepcopy(part))
    return style
