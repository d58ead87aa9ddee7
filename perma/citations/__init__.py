"""A link as a reference: in the four styles, and for reference managers."""
