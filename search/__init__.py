"""The query language, the engines, similarity and vocabulary studies."""
