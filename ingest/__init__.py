"""What the archive holds and knows about each page."""
