"""The query language: from what a reader types to a small tree, and back."""
