"""Keeping archive files sound: fixity checks, purges under a court order, and PDF copies."""
