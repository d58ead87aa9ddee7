"""UDC classes, their review and Annif's API."""
