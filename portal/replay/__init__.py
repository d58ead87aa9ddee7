"""Replay, timelines, Memento and CDX."""
