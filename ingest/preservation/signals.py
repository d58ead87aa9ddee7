"""What higher packages hear of a purge, so that they can drop what they derived."""

from django.dispatch import Signal

captures_purged = Signal()
"""Sent in a purge's transaction, just before the captures and their documents are deleted.

It has `capture_ids`, the `resource_ids` of their pages, and `documents`, the rows that no other capture holds.
"""
