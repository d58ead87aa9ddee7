"""The table of word forms, with real commits: a process remembers only what the database holds."""

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from search.indexing.reindex import reindex
from search.indexing.word_forms import NewWordForms
from search.models import Index, WordForm
from tests.search.pages import names, page

pytestmark = pytest.mark.django_db(transaction=True)


def noted(index, language="sl"):
    words = NewWordForms(index)
    words.add(language, ["čebelami", "2019"], ["čebela", "2019"])
    return words


def rows():
    return sorted(WordForm.objects.values_list("folded", "form", "language", "lemma"))


def test_a_stored_word_is_not_offered_to_the_database_again():
    noted(index := Index.objects.create()).store()
    assert rows() == [("cebela", "čebela", "sl", "čebela"), ("cebelami", "čebelami", "sl", "čebela")]
    with CaptureQueriesContext(connection) as queries:
        noted(index).store()
    assert [query["sql"] for query in queries if "search_form" in query["sql"]] == []
    noted(index, "hr").store()
    assert len(rows()) == 4


def test_the_words_of_a_failed_batch_are_stored_by_the_next():
    NewWordForms(index := Index.objects.create()).store()
    noted(index)
    with transaction.atomic():
        noted(index).store()
        transaction.set_rollback(True)
    assert rows() == []
    noted(index).store()
    assert len(rows()) == 2


def test_a_batch_that_is_written_in_parts_is_whole(archive, monkeypatch):
    monkeypatch.setattr("search.indexing.indexer.DOCUMENTS_READ_AT_ONCE", 2)
    monkeypatch.setattr("search.indexing.indexer.CHARACTERS_WRITTEN_AT_ONCE", 1)
    words = ["čebela", "lipa", "gora", "reka", "šola"]
    archive.add_records(*(page(str(at), f"Zima in {word}.") for at, word in enumerate(words)))
    assert [names(archive.search(f"zimi {word[:-1]}ami")) for word in words] == [[str(at)] for at in range(5)]


def test_a_rebuilt_index_has_all_its_words(archive):
    archive.add_records(page("a", "Predstava v lutkovnem gledališču."))
    before = rows()
    reindex()
    assert (rows(), names(archive.search("gledaliscu"))) == (before, ["a"])
