from tests.search.pages import names, page


def test_a_pasted_sentence_is_found_despite_a_quotation_that_no_page_has(archive, client):
    archive.add_records(
        page("strike", "Letalska družba je zaradi ponarejene slike odpustila šest zaposlenih."),
        page("other", "To je bila huda napaka."),
    )
    sentence = "Letalska družba zaradi {} odpustila šest zaposlenih"
    results = archive.search(sentence.format("»lažne fotografije«"), match="best")
    assert (names(results), results.unquoted, results.with_all_words) == (["strike"], True, 0)
    assert "found with the quoted words" in client.get("/search", {"q": sentence.format('"lažne fotografije"')}).text
    held = archive.search(sentence.format("»huda napaka«"), match="best")
    assert (names(held), held.unquoted) == (["other"], False)
    for meant in ('+"lažne fotografije"', '="lažne fotografije"', 'title:"lažne fotografije"', '"lažne slike"~2'):
        assert names(archive.search(sentence.format(meant), match="best")) == [], meant
    assert names(archive.search('letalska družba "lažne fotografije"', match="best")) == []
    assert names(archive.search(sentence.format('"lažne fotografije"'))) == []
