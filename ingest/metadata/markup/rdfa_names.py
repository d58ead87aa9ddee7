"""RDFa's short names, and the prefixes that a page need not declare."""

import re
from collections.abc import Mapping

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFA = "http://www.w3.org/ns/rdfa#"
XSD = "http://www.w3.org/2001/XMLSchema#"
XHTML = "http://www.w3.org/1999/xhtml/vocab#"
INITIAL_PREFIXES = {
    "": XHTML,
    "article": "http://ogp.me/ns/article#",
    "as": "https://www.w3.org/ns/activitystreams#",
    "book": "http://ogp.me/ns/book#",
    "cc": "http://creativecommons.org/ns#",
    "csvw": "http://www.w3.org/ns/csvw#",
    "ctag": "http://commontag.org/ns#",
    "dc": "http://purl.org/dc/terms/",
    "dc11": "http://purl.org/dc/elements/1.1/",
    "dcat": "http://www.w3.org/ns/dcat#",
    "dcterms": "http://purl.org/dc/terms/",
    "dqv": "http://www.w3.org/ns/dqv#",
    "duv": "https://www.w3.org/ns/duv#",
    "fb": "http://ogp.me/ns/fb#",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "gr": "http://purl.org/goodrelations/v1#",
    "grddl": "http://www.w3.org/2003/g/data-view#",
    "ical": "http://www.w3.org/2002/12/cal/icaltzd#",
    "jsonld": "http://www.w3.org/ns/json-ld#",
    "ldp": "http://www.w3.org/ns/ldp#",
    "ma": "http://www.w3.org/ns/ma-ont#",
    "music": "http://ogp.me/ns/music#",
    "oa": "http://www.w3.org/ns/oa#",
    "odrl": "http://www.w3.org/ns/odrl/2/",
    "og": "http://ogp.me/ns#",
    "org": "http://www.w3.org/ns/org#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "profile": "http://ogp.me/ns/profile#",
    "prov": "http://www.w3.org/ns/prov#",
    "qb": "http://purl.org/linked-data/cube#",
    "rdf": RDF,
    "rdfa": RDFA,
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "rev": "http://purl.org/stuff/rev#",
    "rif": "http://www.w3.org/2007/rif#",
    "rr": "http://www.w3.org/ns/r2rml#",
    "schema": "http://schema.org/",
    "sd": "http://www.w3.org/ns/sparql-service-description#",
    "sioc": "http://rdfs.org/sioc/ns#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "skosxl": "http://www.w3.org/2008/05/skos-xl#",
    "sosa": "http://www.w3.org/ns/sosa/",
    "ssn": "http://www.w3.org/ns/ssn/",
    "time": "http://www.w3.org/2006/time#",
    "twitter": "https://dev.twitter.com/cards#",
    "v": "http://rdf.data-vocabulary.org/#",
    "vcard": "http://www.w3.org/2006/vcard/ns#",
    "video": "http://ogp.me/ns/video#",
    "void": "http://rdfs.org/ns/void#",
    "wdr": "http://www.w3.org/2007/05/powder#",
    "wdrs": "http://www.w3.org/2007/05/powder-s#",
    "xhv": XHTML,
    "xml": "http://www.w3.org/XML/1998/namespace",
    "xsd": XSD,
}
"""The W3C's initial context for RDFa 1.1, and Open Graph's and Twitter's prefixes, which pages seldom declare."""
TERMS = {"license": f"{XHTML}license", "describedby": "http://www.w3.org/2007/05/powder-s#describedby"}
MAX_NAMES = 20
MAX_PREFIXES = 200
DECLARATION = re.compile(r"(?<!\S)([^\s:]+):\s+(\S+)")


def declared_prefixes(attributes: Mapping[str, str], outer: dict[str, str]) -> dict[str, str]:
    """Return the prefixes in force on an element: the outer ones, with those of its `xmlns:…` and `prefix`."""
    own = [(name[6:], value.strip()) for name, value in attributes.items() if name.startswith("xmlns:")]
    own += DECLARATION.findall(attributes.get("prefix", ""))
    if not own or len(outer) > MAX_PREFIXES:
        return outer
    return outer | {prefix.lower(): namespace for prefix, namespace in own[:MAX_PREFIXES] if prefix != "_"}


def expanded(name: str, prefixes: Mapping[str, str]) -> str | None:
    """Return the IRI that a prefixed name stands for, or None if it has no known prefix."""
    prefix, colon, rest = name.partition(":")
    namespace = prefixes.get(prefix.lower()) if colon and not rest.startswith("//") else None
    return None if namespace is None else namespace + rest


def names_in(text: str, prefixes: Mapping[str, str], vocabulary: str) -> list[str]:
    """Expand an attribute's names. A bare one that no vocabulary covers stays as it is written."""
    return [
        (expanded(name, prefixes) or name)
        if ":" in name
        else vocabulary + name
        if vocabulary
        else TERMS.get(name.lower(), name)
        for name in text.split()[:MAX_NAMES]
    ]
