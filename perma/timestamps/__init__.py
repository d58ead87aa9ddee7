"""RFC 3161 time stamps for the ledger's entries."""
