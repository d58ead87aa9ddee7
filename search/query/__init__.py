"""The query language: parsing a typed query into a tree, and building query strings."""
