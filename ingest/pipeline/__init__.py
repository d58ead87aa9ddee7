"""Ingest: from archive files to captures and analysed documents."""
