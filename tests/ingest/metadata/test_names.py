import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.names import BODY, model_labelled
from ingest.metadata.names.parser import AuthorName, NameKind, body, parse_name


@pytest.mark.parametrize("language", ["sl", "en-GB", ""])
def test_a_persons_name_is_split_whatever_the_pages_language(language):
    expected = {
        "Ana Marija Novak": ("Novak", "Ana Marija"),
        "Mojca Zupan Horvat": ("Zupan Horvat", "Mojca"),
        "Zupan Horvat, Mojca Ana": ("Zupan Horvat", "Mojca Ana"),
        "izr. prof. dr. Ana Kos Novak, univ. dipl. prav.": ("Kos Novak", "Ana"),
        "John Maynard Keynes": ("Keynes", "John Maynard"),
        "Kos Novak, A. M.": ("Kos Novak", "A. M."),
        "Novak A.": ("Novak", "A."),
        "NOVAK Ana": ("NOVAK", "Ana"),
        "Jan van Dijk": ("van Dijk", "Jan"),
        "van Dijk, Jan Willem": ("van Dijk", "Jan Willem"),
        "Martin Luther King, Jr.": ("King", "Martin Luther", "Jr."),
        "Prešeren, France, 1800-1849": ("Prešeren", "France"),
        "Verónica De Vita": ("De Vita", "Verónica"),
        "Council, Floyd": ("Council", "Floyd"),
        " C\u030crt\u00a0 Kos\n": ("Kos", "Črt"),
    }
    assert {text: parse_name(text, language) for text in expected} == {
        text: AuthorName(*parts) for text, parts in expected.items()
    }


@pytest.mark.parametrize("language", ["sl", "en", ""])
def test_a_body_stays_whole(language):
    names = (
        "Transparency International", "World Health Organization", "Računsko sodišče", "RAČUNSKO SODIŠČE", "STA",
        "Ministrstvo za kulturo", "Mercator, d. o. o.", "Acme, Inc.", "General Electric", "Max Planck Society",
        "Univerza v Ljubljani, Filozofska fakulteta", "Ernst & Young", "RTV Koper", "MOHOR D. O. O.",
    )  # fmt: skip
    assert [parse_name(name, language) for name in names] == list(map(body, names))


def test_what_is_neither_one_person_nor_a_body_is_left_as_it_is():
    names = ("M. K.", "admin", "Ana Novak, Bor Kos", "Ana Novak in Bor Kos", "Ana Novak, Reuters", "山田 太郎", "", ",")
    assert [parse_name(name, "sl") for name in names] == [AuthorName(name, kind=NameKind.UNKNOWN) for name in names]


def test_the_pages_own_publisher_is_not_inverted():
    assert parse_name("Morgan Stanley", "en", ["Morgan Stanley"]).inverted == "Morgan Stanley"
    assert parse_name("Delo", "sl", ["Delo"]) == body("Delo")


def test_nine_in_ten_held_out_names_are_written_right():
    names = model_labelled("test")
    written = [parse_name(name.text, name.language).family for name in names]
    right = [
        found == (name.text if name.family == BODY else name.family) for name, found in zip(names, written, strict=True)
    ]
    assert sum(right) / len(right) > 0.9


PARTS = [
    "Ana",
    "Novak",
    "NOVAK",
    "dr.",
    "van",
    "de",
    "A.",
    "Jr.",
    "ml.",
    ",",
    ", ",
    "&",
    "d.o.o.",
    "(",
    "-",
    ".",
    "in",
    "1950",
]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PARTS) | st.text(max_size=3), max_size=6), st.sampled_from(["sl", "en"]))
def test_any_text_is_read_and_only_a_person_has_two_parts(parts, language):
    name = parse_name(" ".join(parts), language)
    assert (name.kind is NameKind.PERSON) == bool(name.given and name.family)
