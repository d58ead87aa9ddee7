"""What higher packages hear of a purge or a removal, so that they can drop what they derived."""

from django.dispatch import Signal

captures_purged = Signal()
"""Sent in a purge's transaction, just before the captures and their documents are deleted.

It has `capture_ids`, the `resource_ids` of their pages, and `documents`, the rows that no other capture holds.
"""

file_removed = Signal()
"""Sent when an archive file's captures are gone, and the file is about to be deleted. A purge ends with this too."""
