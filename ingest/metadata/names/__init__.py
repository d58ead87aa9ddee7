"""Authors’ names, for citations and for the catalogue: whether one is a person’s or a body’s, and its parts."""
