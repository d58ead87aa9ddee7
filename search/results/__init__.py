"""Reading the index: from a query to ranked hits, counts and facets."""
