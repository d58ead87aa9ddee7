"""Snapshots: capturing a live page as a WARC with a link."""
