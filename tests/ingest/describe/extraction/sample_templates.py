"""Templates written in a line or two."""

from xml.sax.saxutils import escape

from ingest.describe.extraction.evaluator import apply_template
from ingest.describe.extraction.template_parser import read_template
from ingest.text.pages import read_page

URL = "https://dnevnik.example/novice/1"


def statement(property, *paths, format="general_html", attributes="", more=""):
    values = "".join(f"<dxl:value>{escape(path)}</dxl:value>" for path in paths)
    location = f'<dxl:location format="{format}">{values}</dxl:location>' if paths else ""
    return f"<StatementTemplate {attributes}><Property>{property}</Property>{location}{more}</StatementTemplate>"


def description(*statements, attributes=""):
    return f"<DescriptionTemplate {attributes}>{''.join(statements)}</DescriptionTemplate>"


def template(*parts, name="dnevnik", match="https://dnevnik.example/*", extends=""):
    """The parts are descriptions, or the statements of the one description."""
    body = "".join(parts) if parts and parts[0].startswith("<DescriptionTemplate") else description(*parts)
    return (
        '<DescriptionSetTemplate xmlns="http://dublincore.org/xml/dc-dsp/2008/01/14" xmlns:dxl="urn:hramba:dxl"\n'
        f' xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" dxl:name="{name}" dxl:extends="{extends}">\n'
        f"{f'<dxl:match>{match}</dxl:match>' if match else ''}\n{body}\n</DescriptionSetTemplate>"
    )


def prices(name="cene", match="https://trgovina.example/*"):
    price = statement("schema:price", "//b", attributes='dxl:as="money" minOccurs="1"')
    return template(statement("schema:name", "//h1"), price, name=name, match=match)


def page_with(html, url=URL, language="sl"):
    return read_page(html.encode(), url=url, content_type="text/html; charset=utf-8", language=language)


def applied(html, *parts, language="sl"):
    return apply_template(read_template(template(*parts)), page_with(html, language=language))


def found(html, *paths, format="general_html", attributes=""):
    extraction = applied(html, statement("schema:name", *paths, format=format, attributes=attributes))
    return [value.text for value in extraction.values]
