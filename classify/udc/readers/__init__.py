"""The files that a library brings: schemes and labelled records."""
