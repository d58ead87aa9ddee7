"""Measurements. Each module prints a Markdown table; `make bench` runs them all."""
