"""The database's tables about the search index. All but the synonyms can be rebuilt."""

import secrets

from django.db import models
from django.utils import timezone

from ingest.archive.fields import KeyField


def new_name() -> str:
    return secrets.token_hex(6)


class Index(models.Model):
    """One build of the index. An engine has one live index, and a second during a rebuild."""

    name = models.CharField(max_length=12, unique=True, default=new_name)
    engine = models.TextField()
    """`SearchEngine.address`, which holds no password."""
    format = models.SmallIntegerField(default=1)
    """`SearchEngine.format`, as it was when the index was created."""
    live = models.BooleanField(default=False)
    written_at = models.DateTimeField(default=timezone.now)
    purges = models.IntegerField(default=0)
    """How often word forms were deleted. A process's cache of stored words holds only while this stays the same."""


class MissedDocument(models.Model):
    """A document that changed while this index was being built, or while another engine was in use."""

    index = models.ForeignKey(Index, on_delete=models.CASCADE, related_name="missed", db_index=False)
    document_id = models.CharField(max_length=32)

    class Meta:
        db_table = "search_missed"
        constraints = [models.UniqueConstraint(fields=["index", "document_id"], name="missed_once")]


class RebuildSlice(models.Model):
    """A range of document ids that a rebuild has yet to index. Any worker may take it."""

    index = models.ForeignKey(Index, on_delete=models.CASCADE, related_name="slices")
    start = models.CharField(max_length=32)
    end = models.CharField(max_length=32)
    """The first id past the range; empty for the last slice."""


class WordForm(models.Model):
    """A word form of an indexed page, which maps a typed word, with or without carons, to its lemma."""

    pk = models.CompositePrimaryKey("index_id", "folded", "form", "language", "lemma")
    # Without a constraint, because checking one would cost as much as the insert.
    index = models.ForeignKey(
        Index, on_delete=models.CASCADE, related_name="forms", db_index=False, db_constraint=False
    )
    folded = KeyField()
    form = KeyField()
    language = KeyField()
    lemma = KeyField()

    class Meta:
        db_table = "search_form"


class PurgedWords(models.Model):
    """A purged document's words, kept only until the indexer has taken them out of the table of word forms."""

    document_id = models.CharField(primary_key=True, max_length=32)
    words = models.JSONField()


class IndexLanguage(models.Model):
    """A language that occurs in an index. Query words are lemmatised in each of these."""

    pk = models.CompositePrimaryKey("index_id", "code")
    index = models.ForeignKey(Index, on_delete=models.CASCADE, related_name="languages", db_index=False)
    code = models.CharField(max_length=12)

    class Meta:
        db_table = "search_language"


class SynonymGroup(models.Model):
    """Names that a librarian has declared to be the same thing."""

    names = models.JSONField()
    changed_by = models.CharField(max_length=150)
    changed_at = models.DateTimeField(auto_now=True)

    @property
    def line(self) -> str:
        return " = ".join(self.names)
