"""The three classification methods (lexicon, nearest neighbours, SVMs) and their ensemble. No database access.

A class is named by its digits, `6381` for 638.1, so a prefix is a wider class and no edition can shift it.
"""
