"""Getting pages from the live web, as WARC."""
