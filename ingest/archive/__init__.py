"""Archive files, captures, documents, URL keys and access rules."""
