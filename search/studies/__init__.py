"""Similar pages, and studies of the pages that a query finds."""
