"""From a live page to a WARC and its link."""
