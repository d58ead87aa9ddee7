"""Loading a library's own scheme. Decisions and models store notations, so a new edition leaves them valid."""

import hashlib
from collections.abc import Sequence

from django.db import transaction

from classify.models import Edition
from classify.udc.drafts import start_redrafting
from classify.udc.scheme_entries import SchemeEntry, pack
from ingest.text.words import clean


@transaction.atomic
def load_edition(entries: Sequence[SchemeEntry], name: str) -> Edition:
    packed, name = pack(entries), " ".join(clean(name).split())[:100]
    edition = Edition.objects.create(name=name, digest=hashlib.sha256(packed).hexdigest(), entries=packed)
    start_redrafting()
    return edition
