import io
import json
import unicodedata

import pytest
from django.core.management import call_command
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.lemmas import score
from ingest.exceptions import Refusal
from ingest.text.analysis import analyse, analyse_all, fold, guess_lemma, lower, spans, split
from ingest.text.languages import detect, typed_language
from tests.needs import shared_data

SENTENCES = {
    "sl": ("Otroci so včeraj v knjižnici brali stare knjige.", "knjiga", "so"),
    "hr": ("Djeca su jučer u knjižnici čitala stare knjige koje su im učitelji preporučili.", "knjiga", "su"),
    "sr": ("Деца су јуче у библиотеци читала старе књиге које су им учитељи препоручили.", "knjiga", "су"),
    "en": ("The children were reading old books in the library yesterday.", "child", "were"),
    "de": ("Die Kinder haben gestern in der Bibliothek alte Zeitungen gelesen.", "zeitung", "der"),
    "it": ("Ieri i bambini hanno letto dei vecchi libri nella biblioteca della città.", "bambino", "nella"),
    "hu": ("A gyerekek tegnap régi könyveket olvastak a könyvtárban.", "könyv", "tegnap"),
    "tr": ("Çocuklar dün kütüphanede eski kitapları okudu ve eve gitti.", "kitap", "ve"),
}


def lemmas(text, language="sl"):
    return [word.lemma for word in analyse(text, language)]


@pytest.mark.parametrize("language", SENTENCES)
def test_each_language_is_detected_and_has_lemmas_and_function_words(language):
    text, lemma, function_word = SENTENCES[language]
    words = analyse(text, language)
    assert detect(f"{text} " * 5, "xx") == language
    assert lemma in [word.lemma for word in words if word.content]
    assert function_word in [word.form for word in words if not word.content]


@pytest.mark.parametrize("text", ["", "12 345", "Kontakt", "Dobar dan, kako ste danas?", "\0\ud800\uffff"])
def test_short_or_doubtful_text_takes_the_collections_language(text):
    assert detect(text, "sl") == "sl"


def test_a_language_may_be_typed_in_several_ways():
    assert {typed_language(text) for text in ("sl", " SL", "sl-SI", "sl_SI", "slv", "Slovenian")} == {"sl"}
    with pytest.raises(Refusal, match="not a language code"):
        typed_language("../sl")


def test_decomposed_carons_soft_hyphens_and_hard_spaces_give_the_same_words():
    odd = unicodedata.normalize("NFD", "v\xa0gleda\xadli\u200bšču ﬁlm")
    assert analyse(odd, "sl") == analyse("v gledališču film", "sl")


def test_turkish_case_is_folded_by_the_language():
    assert analyse_all(["IŞIK İzmir"], "tr")[0].forms == "ışık izmir"
    assert analyse_all(["IRIS İzmir"], "en")[0].forms == "iris izmir"
    assert fold("IŞIK") == fold("ışık") == "isik"


def test_folding_drops_carons_but_keeps_japanese_voicing():
    assert [fold(word) for word in ("Gledališču", "Đurđa", "Straße", "がぎ")] == [
        "gledaliscu",
        "durda",
        "strasse",
        "がぎ",
    ]


def test_a_letter_folds_alike_beside_slovene_letters_and_beside_others():
    for letter in filter(str.isalpha, map(chr, range(0x2200))):
        assert fold(f"Č{letter}šé") == f"{fold(f'Č{letter}š')}e"


def test_words_that_were_forgotten_are_analysed_alike(monkeypatch):
    texts = [f"{text} Živi v Evropi, (v Evropi)." for text, *_ in SENTENCES.values()]
    remembering = [analyse_all([text], "sl") for text in texts * 2]
    monkeypatch.setattr("ingest.text.lemmagen.MAX_CACHED_WORDS", 0)
    assert [analyse_all([text], "sl") for text in texts * 2] == remembering


def test_scripts_without_spaces_give_pairs():
    assert lemmas("東京都のWARC 本", "ja") == ["東京", "京都", "都の", "warc", "本"]


def test_a_word_of_40000_bytes_is_dropped():
    assert lemmas(f"ljudje {'a' * 40_000} elokvencami") == ["človek", "elokvenca"]


def test_a_query_word_gets_the_lemma_that_a_page_gets():
    assert guess_lemma("Elokvenci", "sl") == "elokvenca"


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.text(st.characters() | st.sampled_from(" .(»čIİ東京"), max_size=40), st.sampled_from(["sl", "sr", "tr", "ja"])
)
def test_forms_lemmas_and_flags_stay_in_step_with_the_text(text, language):
    [passage] = analyse_all([text], language)
    assert passage.forms.split() == [lower(word, language) for word in split(passage.text)]
    assert len(passage.forms.split()) == len(passage.lemmas.split()) == len(passage.flags)


def test_words_are_where_snippets_look_for_them():
    for sign in map(chr, range(0x2100)):
        text = f"{sign} a{sign}b {'c' * 64}{sign}"
        assert split(text) == [text[start:end] for start, end in spans(text)]


def test_lemmas_and_content_words_agree_with_the_treebank():
    scores = score(shared_data("slovene/ud/sl_ssj-ud-dev.conllu.gz"))
    assert scores.lemmas >= 0.965
    assert scores.precision >= 0.93
    assert scores.recall >= 0.97


def test_lemmatize_answers_each_line(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("V gledališču\n\n".encode("cp1250"))))
    call_command("lemmatize")
    assert [json.loads(line) for line in capsys.readouterr().out.splitlines()] == [
        [{"form": "V", "lemma": "v", "content": False}, {"form": "gledališču", "lemma": "gledališče", "content": True}],
        [],
    ]


def test_an_abbreviation_is_not_cut_to_one_letter():
    assert [word.lemma for word in analyse("EU", "sl")] == ["eu"]


def test_a_name_keeps_its_own_lemma_and_a_heading_its_common_ones():
    lemmas = [word.lemma for word in analyse("V Evropi, Italiji in z Rusijo. Govori se. Novice - Čebele Okolje", "sl")]
    assert " ".join(lemmas) == "v evropa italija in z rusija govoriti se novica čebela okolje"
