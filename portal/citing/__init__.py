"""Snapshots, permanent links and Perma's API."""
