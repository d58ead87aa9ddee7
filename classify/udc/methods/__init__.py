"""The three sources of evidence for a class, and how they are weighed. Nothing here touches the database.

A class is named by its digits, `6381` for 638.1, so a prefix is a wider class and no edition can shift it.
"""
