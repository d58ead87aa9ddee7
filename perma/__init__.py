"""Snapshots, permanent links, citations, replay and Memento."""
