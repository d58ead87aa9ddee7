from tests.search.pages import page

FILLER = "Seja se je nadaljevala po odmoru. " * 12


def test_the_reader_is_told_when_the_words_only_lie_scattered(archive, client):
    question = "kdaj je slovenija uvedla evro"
    archive.add_records(page("tax", f"Slovenija je glasovala. {FILLER} Uvedla je davek. {FILLER} Znaša en evro."))
    results = archive.search(question, match="best")
    assert (results.total, results.loose) == (1, True)
    assert "No page fits closely" in client.get("/search", {"q": question}).text
    assert not (archive.search(question).loose or archive.search("evro", match="best").loose)
    archive.add_records(page("euro", "Evro je uvedla leta 2007.", title="Slovenija"))
    assert not archive.search(question, match="best").loose
