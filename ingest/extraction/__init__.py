"""Extraction templates, RDF graphs and the RDF store."""
