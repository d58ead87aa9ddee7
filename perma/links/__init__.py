"""Permanent links: codes, the ledger, folders and downloads."""
