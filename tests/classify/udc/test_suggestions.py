import pytest

from classify.udc.suggestions import suggest_for_lemmas
from tests import needs
from tests.subjects import BEES, NONSENSE, THEATRE, json_lines


@pytest.mark.parametrize(
    ("text", "language", "notation", "word"),
    [
        (BEES, "sl", "638.1", "čebela"),
        (THEATRE, "sl", "792", "gledališče"),
        ("The striker scored twice, and the goalkeeper saved the football match.", "en", "796.332", "football"),
        ("Honey from the hive of a beekeeper", "", "638.1", "hive"),
    ],
)
def test_with_nothing_loaded_a_text_gets_its_class_and_the_words_for_it(suggested, text, language, notation, word):
    first = suggested("", text=text, lang=language)[0]
    assert first["notation"] == notation
    assert word in first["words"]
    assert 0.5 < first["score"] < 1


def test_the_wider_class_is_given_when_a_narrow_one_would_be_a_guess(suggested):
    assert suggested("Kmetijstvo: čebele, govedo, sadovnjak in gozd")[0]["notation"] == "63"


@pytest.mark.parametrize("title", ["", "a", "in pa ali", "404", "Dobrodošli", NONSENSE])
def test_too_little_text_or_evidence_suggests_nothing(suggested, title):
    assert suggested(title) == []


def test_depth_ranks_classes_of_so_many_digits(suggested):
    found = suggested("Čebelar", "--depth", "2", "--limit", "2", text=f"{BEES} Gledališče.")
    assert [suggestion["notation"] for suggestion in found] == ["63", "79"]
    assert found[0]["score"] > found[1]["score"]
    assert all(suggestion["score"] for suggestion in suggested("Čebelar", "--depth", "2", "--limit", "100", text=BEES))


def test_a_place_is_proposed_only_when_it_is_plain(suggested):
    assert suggested("Čebelarstvo v Sloveniji", text=BEES)[0]["auxiliaries"] == ["(497.4)"]
    assert suggested("Čebelarstvo", text=f"{BEES} Gost je iz Avstrije.")[0]["auxiliaries"] == []
    assert suggested("Čebelarstvo v Sloveniji in Avstriji", text=BEES)[0]["auxiliaries"] == []


def test_a_text_long_enough_to_tell_gets_its_language(suggested):
    assert suggested("Čebele", text=f"{BEES} {THEATRE} {NONSENSE}")[0]["auxiliaries"] == ["=163.6"]


def test_a_bag_of_lemmas_gets_a_class_on_any_scale(db):
    for scale in (0.01, 500):
        assert suggest_for_lemmas({"čebela": 2 * scale, "panj": scale}, "sl")[0].notation == "638.1"
    assert suggest_for_lemmas({}, "sl") == []


def test_a_bad_line_gets_an_empty_answer_in_its_place(udc):
    done = udc("suggest", input="{\n[1]\n" + '{"title": "\\ud800\\u0000"}\n' + json_lines([{"text": BEES}]), status=1)
    assert [bool(line) for line in done.lines] == [False, False, False, True]
    assert "Line 2" in done.errors


@pytest.mark.parametrize("name", ["en-dev", "sl-dev"])
def test_without_training_the_summary_and_outline_agree_with_cataloguers(udc, name):
    udc("load", needs.shared_data("udc/summary/udcs-skos.rdf.gz"))
    scores = udc("eval", needs.shared_data(f"udc/records/{name}.jsonl.gz")).json["depths"]["2"]
    assert scores["first"] >= 0.42
    assert scores["first_three"] >= 0.65
    assert scores["confident_right"] >= 0.75
