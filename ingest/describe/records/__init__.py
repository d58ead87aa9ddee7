"""Dublin Core records: librarians' decisions over the drafts, sites, and the review queue."""
