"""The catalogue: records, extraction templates, export formats, the RDF store and external collections."""
