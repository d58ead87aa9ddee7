"""The enrichment pass: all that is derived from a document after it has become searchable."""
