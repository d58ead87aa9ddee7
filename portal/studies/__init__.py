"""Similar pages and studies of sites."""
