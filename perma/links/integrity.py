"""The check that a link still shows what it showed when it was made."""

from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.archive.models import Capture
from ingest.archive.payloads import MAX_BUFFERED, open_payload
from ingest.exceptions import Refusal
from ingest.preservation.fixity import Fixity, FixityState, fixity_of
from perma.models import Link


def link_fixity(link: Link, page: Capture) -> Fixity:
    """Check the page against the ledger's checksum. A very large page keeps the result of its last scheduled check."""
    if page.sha256 != link.sha256:
        message = _("The copy differs from the one that the link was made for.")
        return Fixity(FixityState.DAMAGED, timezone.now(), message)
    fixity = fixity_of(page)
    if fixity.state is FixityState.DAMAGED or page.size > MAX_BUFFERED:
        return fixity
    try:
        open_payload(page)
    except Refusal as damage:
        return Fixity(FixityState.DAMAGED, timezone.now(), str(damage))
    return Fixity(FixityState.SOUND, timezone.now(), fixity.message)
