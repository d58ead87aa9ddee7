"""The proxy that archives what a librarian's browser is shown."""
