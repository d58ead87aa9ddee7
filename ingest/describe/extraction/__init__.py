"""Extraction templates, the RDF graph of a page, and tracked values."""
