"""The template editor and SPARQL."""
