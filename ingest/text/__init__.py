"""Decoding, main text, PDF and office text, language and lemmas."""
