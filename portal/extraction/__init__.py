"""The template editor, tracked values and SPARQL."""
