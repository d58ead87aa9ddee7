"""Generated template XML, which saves a librarian from typing it."""

import re
from dataclasses import replace
from xml.sax.saxutils import escape, quoteattr

from django.utils.translation import gettext as _

from ingest.characters import storable
from ingest.describe.extraction.template_parser import read_template
from ingest.describe.extraction.templates import Location
from ingest.describe.extraction.vocabularies import DC, PREFIXES
from ingest.exceptions import Refusal
from ingest.warc.urls import site_of

STARTER = """\
<DescriptionSetTemplate xmlns="http://dublincore.org/xml/dc-dsp/2008/01/14"
    xmlns:dxl="urn:hramba:dxl"
    xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#"
    dxl:name={name}>
  <dxl:match>https://{site}/*</dxl:match>
  <DescriptionTemplate>
    <StatementTemplate minOccurs="1" maxOccurs="1" type="literal">
      <rdfs:label>{label}</rdfs:label>
      <Property>{property}</Property>
      <dxl:location format="general_html">
        <dxl:value>//h1</dxl:value>
      </dxl:location>
    </StatementTemplate>
  </DescriptionTemplate>
</DescriptionSetTemplate>
"""


def starter_template(url: str) -> str:
    """Return a starter template for the URL's site."""
    site = site_of(url) or "site.example"
    name = re.sub(r"\W+", "-", site).strip("-")[:80]
    return STARTER.format(name=quoteattr(name), site=escape(site), label=_("Title"), property=f"{DC}title")


def with_statement(source: str, property_uri: str, location: Location, *, label: str, kind: str) -> str:
    """Append a statement to the last description, keeping the layout. `kind` is a `ValueType`, `uri` or empty."""
    before, closing, after = source.rpartition("</DescriptionTemplate>")
    if not closing:
        raise Refusal(_("The template has no DescriptionTemplate."))
    prefix, _colon, term = property_uri.partition(":")
    uri = f"{PREFIXES[prefix]}{term}" if prefix in PREFIXES else property_uri  # Other tools know no prefixes.
    typing = 'type="nonliteral"' if kind == "uri" else 'type="literal"' + (f" dxl:as={quoteattr(kind)}" if kind else "")
    declaration = "" if "xmlns:rdfs=" in source else ' xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#"'
    lines = [
        f'<StatementTemplate minOccurs="1" {typing}>',
        *([f"  <rdfs:label{declaration}>{escape(label)}</rdfs:label>"] if label else []),
        f"  <Property>{escape(uri)}</Property>",
        f'  <dxl:location format="{location.format}">',
        f"    <dxl:value>{escape(location.path)}</dxl:value>",
        "  </dxl:location>",
        "</StatementTemplate>",
    ]
    return before.rstrip() + storable("".join(f"\n    {line}" for line in lines)) + f"\n  {closing}{after}"


def with_parent(source: str, parent: str) -> str:
    """Return the template with another name in its `dxl:extends`, keeping the layout."""
    before = read_template(source)
    written = rf"""((?<=[\s:])extends\s*=\s*)(["'])\s*{re.escape(before.extends)}\s*\2"""
    changed = re.sub(written, lambda match: match[1] + quoteattr(parent), source)
    if read_template(changed) != replace(before, extends=parent):
        message = _("The template “%s” extends this one, and its dxl:extends cannot be rewritten. Edit it first.")
        raise Refusal(message % before.name)
    return changed
