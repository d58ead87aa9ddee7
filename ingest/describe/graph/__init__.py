"""The RDF store: derived data that one process owns, and the way to ask it."""
