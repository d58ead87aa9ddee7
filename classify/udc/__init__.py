"""UDC: notations, schemes, suggestions and decisions."""
