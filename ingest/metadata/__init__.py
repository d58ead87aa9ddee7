"""Dublin Core drafts, record review and catalogue formats."""
