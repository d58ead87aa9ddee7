"""The RDF store: derived data that one process owns, and the client that queries it."""
