from ingest.describe.records.supplements import Supplement
from ingest.metadata.statements import UDC, Element, Source, Statement
from ingest.pipeline.enrichment.storing import announce_changes


def suggest_class(document, notation):
    """Store a class as if the classifier had suggested it."""
    statement = Statement(Element.SUBJECT, notation, Source.CLASSIFIER, UDC)
    announce_changes(Supplement.store([Supplement(document.id, Source.CLASSIFIER, [statement])]))
