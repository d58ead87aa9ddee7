"""Showing captures again: choosing them, rewriting them, and listing them by Memento and CDX."""
