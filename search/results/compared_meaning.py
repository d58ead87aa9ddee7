"""The meaning of the page or text to which others are compared."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from ingest.access import Policy
from ingest.exceptions import Refusal, Unavailable
from ingest.text.content import Content
from search.engines.interface import Embedding
from search.meaning.manifest import Manifest
from search.meaning.model_folder import is_prepared, manifest_in, model_folder, model_key
from search.meaning.page_vectors import PageMeaning, digest_of, meanings_of, stored_meanings
from search.results.scopes import nearest_documents

FLOOR = 0.5
"""Texts in one style are this similar whatever their subjects, so only what lies above it counts."""


@dataclass(frozen=True, slots=True)
class ComparedMeaning:
    page: PageMeaning
    manifest: Manifest

    def nearest(self, policy: Policy, limit: int, *, outside: bool) -> list[str]:
        embedding = Embedding(self.manifest.key, self.page.vector)
        return nearest_documents(embedding, policy, limit, self.manifest.cosine(FLOOR), outside=outside)

    def similarities(self, document_ids: Sequence[str]) -> dict[str, float]:
        """Return each document's similarity, from 0 at the floor to 1."""
        own = self.page.direction
        cosines = {key: float(own @ other.direction) for key, other in stored_meanings(document_ids).items()}
        return {key: max(0, self.manifest.similarity(cosine) - FLOOR) / (1 - FLOOR) for key, cosine in cosines.items()}


def compared_meaning(content: Content, document_id: str) -> ComparedMeaning | None:
    """Return the stored vector, or make one. A page without text has none."""
    if not model_key():
        raise Refusal(_("This archive has no embedding model, so it cannot compare by meaning."))
    if not is_prepared():
        raise Unavailable(_("The embedding model is not ready yet."))
    page = stored_meanings([document_id]).get(document_id) or meanings_of([digest_of(content)], bulk=False)[0]
    return ComparedMeaning(page, manifest_in(model_folder())) if page else None
