"""Foreign names, signs inside words, and synonyms, on every engine."""

from hypothesis import given
from hypothesis import strategies as st

from ingest.access import Policy
from ingest.archive.models import Document
from ingest.describe.records.frequencies import DocumentFrequencies
from ingest.describe.records.subjects import drafted_subjects
from ingest.text.content import Content
from ingest.text.signed_words import signed_places, signed_words
from ingest.text.words import clean, split
from search.models import SynonymGroup
from search.results.synonyms import add_groups
from search.studies.concordance import concordance_of
from search.studies.corpus import Corpus
from search.studies.vocabulary import vocabulary_of
from tests.search.pages import found, names, page

CASES = {
    "Gazprom": ("", "a", "u", "om"),
    "brexit": ("", "a", "u", "om"),
    "Ryanair": ("", "ja", "ju", "jem"),
}


def test_any_case_of_a_foreign_name_finds_the_others_and_is_shown_as_a_real_word(archive, engine):
    forms = {name: [name + ending for ending in endings] for name, endings in CASES.items()}
    archive.add_records(*(page(form, f"{form} je to, kar je {form}.") for own in forms.values() for form in own))
    archive.add_records(page("politik", "To je politik."), page("politiko", "To je za politiko."))
    table = {form.lower(): " ".join(sorted(own)) for own in forms.values() for form in own} | {"politiko": "politiko"}
    assert found(archive, table) == table
    terms = vocabulary_of(Corpus(Policy.load()), "-politik*", "tf").terms
    assert {term.term: (term.count, term.documents) for term in terms} == {name.lower(): (8, 4) for name in CASES}
    for name in CASES:
        content = Content.unpack(Document.objects.get(url__endswith=name).content)
        assert [subject.value for subject in drafted_subjects(content, DocumentFrequencies())] == [name]


def test_signs_neither_hide_a_word_nor_vanish(archive, engine):
    texts = {
        "hyphen": "Pišite po e-pošti.",
        "solid": "Naša epošta.",
        "dots": "Novak s.p.",
        "spaced": "Kovač, s. p.",
        "plain": "Zupan sp",
        "isbn": "ISBN 978-961-01-2345-6",
        "digits": "ISBN 9789610123456",
        "sharp": "Programiramo v jeziku F# in še kje drugje, kadar je čas.",
        "letter": "F F F",
        "law": "Zakon je objavil Uradni list, št. 86/2009, skupaj z drugimi predpisi.",
        "table": "86 2009 86 2009",
        "range": "Traja 2-3 dni.",
        "tennis": "Zmagal je Đoković.",
    }
    archive.add_records(*(page(name, text) for name, text in texts.items()))
    table = dict.fromkeys(("e-pošta", "epošta", "eposte"), "hyphen solid")
    table |= dict.fromkeys(("s.p.", "sp"), "dots plain spaced")
    table |= dict.fromkeys(("978-961-01-2345-6", "9789610123456", "978-9610123456"), "digits isbn")
    table |= {"23": "", "djokovic": "tennis", "Djokoviću": "tennis"}
    assert found(archive, table) == found(archive, table, match="best") == table
    for match in ("all", "best"):
        assert names(archive.search("F#", match=match)) == ["sharp", "letter"]
        assert names(archive.search("86/2009", match=match)) == ["law", "table"]
    assert {text for hit in archive.search("epošta").hits for text, marked in hit.snippet.parts if marked} >= {"pošti"}
    contexts = {word: concordance_of(Corpus(Policy.load()), "", word).forms for word in ("epošta", "e-pošta", "F#")}
    assert contexts == {"epošta": (mail := {"e-pošti": 1, "epošta": 1}), "e-pošta": mail, "F#": {"f#": 1}}


@given(st.text("ač1 .-/+#&\n", max_size=30).map(clean))
def test_a_signed_word_stands_at_words_of_its_text(text):
    places = list(signed_places(text, "sl"))
    assert {word for _run, word in places} == signed_words(text, "sl")
    assert all(0 <= run.start < run.stop <= len(split(text)) for run, _word in places)


def test_a_synonym_or_a_former_name_finds_the_page(archive, engine):
    archive.add_records(page("new", "Razpis Ministrstva za vzgojo."), page("car", "Prodam avtomobil."))
    archive.add_records(page("old", "Sporočilo Sekretariata za šolstvo."), page("other", "Sekretariat za promet."))
    assert (
        add_groups("\navto, avtomobil\nSekretariat za šolstvo = Ministrstvo za vzgojo\nAvtomobil;avto", by="ana") == 2
    )
    table = {"avta": "car", '"avto"': "", "sekretariatu za solstvo": "new old", "ministrstvo za vzgojo razpis": "new"}
    assert found(archive, table) == table
    hits = archive.search("sekretariat za šolstvo", match="best").hits
    assert [(hit.url[-3:], hit.missing) for hit in hits][:2] == [("old", []), ("new", [])]


def test_librarians_keep_the_list_and_a_bad_line_loses_nothing(archive, client, librarian):
    client.force_login(librarian)
    refused = client.post("/synonyms", {"groups": "avto = avtomobil\nkolo"})
    assert (refused.status_code, "“kolo” must have" in refused.text, "avto = avtomobil" in refused.text) == (
        400,
        True,
        True,
    )
    for _twice in range(2):
        client.post("/synonyms", {"groups": "avto = avtomobil"})
    path = f"/synonyms/{SynonymGroup.objects.get().id}"
    client.post(path, {"names": "avto = vozilo"})
    assert "avto = vozilo" in client.get("/synonyms?q=VOZ").text
    assert [client.post(path, {"delete": ""}).status_code for _twice in range(2)] == [302, 302]
    assert not SynonymGroup.objects.exists()
