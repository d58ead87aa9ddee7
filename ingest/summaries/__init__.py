"""Summary rows, which answer counts without a walk of the archive."""
