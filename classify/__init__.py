"""UDC notation and scheme, suggestions and decisions."""
