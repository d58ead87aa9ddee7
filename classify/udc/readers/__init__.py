"""Readers of a library's UDC schemes and labelled records."""
