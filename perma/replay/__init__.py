"""Replay: choosing captures, rewriting them, and listing them for timelines and CDX."""
