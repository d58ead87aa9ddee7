"""The published schemas of OAI-PMH, Dublin Core and MARCXML as one, read without the network."""

from functools import cache

from lxml import etree

from tests.needs import shared_data

FILES = {
    "http://www.w3.org/XML/1998/namespace": "xml.xsd",
    "http://www.openarchives.org/OAI/2.0/": "OAI-PMH.xsd",
    "http://www.openarchives.org/OAI/2.0/oai_dc/": "oai_dc.xsd",
    "http://www.openarchives.org/OAI/2.0/oai-identifier": "oai-identifier.xsd",
    "http://www.loc.gov/MARC21/slim": "MARC21slim.xsd",
}


@cache
def _schema():
    folder = shared_data("schemas")
    imports = "".join(f'<import namespace="{name}" schemaLocation="{folder / file}"/>' for name, file in FILES.items())
    return etree.XMLSchema(etree.fromstring(f'<schema xmlns="http://www.w3.org/2001/XMLSchema">{imports}</schema>'))


def valid(xml):
    """The parsed document, if it is valid."""
    root = etree.fromstring(xml)
    _schema().assertValid(root)
    return root
