"""Shallow harvests of many domains, and the survey of any collection's domains."""
