"""Triples from what `ingest.metadata.markup` reads."""
