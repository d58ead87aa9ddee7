"""The lookup of the index that is in use."""

from django.db import transaction
from django.utils.translation import gettext as _

from ingest.bulk import batched
from ingest.exceptions import Unavailable
from ingest.jobs.outbox import INDEX, announce
from search.engines.interface import SearchEngine
from search.models import Index


def live_index(engine: SearchEngine) -> Index | None:
    """Return the engine's live index, or None until the first document is indexed."""
    indexes = list(Index.objects.filter(live=True))
    index = next((index for index in indexes if index.engine == engine.address), None)
    if index is None:
        if indexes:
            raise Unavailable(
                _("The archive is indexed on %(other)s, not yet on %(engine)s. “hramba reindex” moves it there.")
                % {"other": indexes[0].engine, "engine": engine.address}
            )
        return None
    if index.format > engine.format:
        raise Unavailable(_("Another release of Hramba made the search index. “hramba reindex” builds it again."))
    if len(indexes) > 1 and index.missed.exists():
        _queue_missed(index)
    return index


@transaction.atomic
def _queue_missed(index: Index) -> None:
    """Queue the documents that changed while another engine was in use, as between a move and the next restart."""
    missed = dict(index.missed.values_list("id", "document_id"))
    announce(missed.values(), to=[INDEX])
    for ids in batched(missed):
        index.missed.filter(id__in=ids).delete()
