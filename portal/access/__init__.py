"""Access rules and readers' reports."""
