"""WARC and ARC records in and out, and URL keys. Nothing here touches the database."""
