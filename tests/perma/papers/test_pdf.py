"""PDFs whose lines are placed by hand. None of these addresses is fetched."""

import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.exceptions import Refusal
from perma.papers.reader import read_paper
from tests.needs import shared_data
from tests.papers import typed_pdf

A = "https://a.example"
PROSE = ["Uvod pove, da je splet minljiv in da viri v njem hitro izginejo."] * 6
WIDTH = len(PROSE[0])


def full(start, end):
    """Return a line as wide as the column."""
    return f"{start} {'o' * (WIDTH - len(start) - len(end) - 2)} {end}"


def readings(*pages, **options):
    return [[address.url, *address.alternatives] for address in read_paper(typed_pdf(*pages, **options)).addresses]


@pytest.mark.parametrize(
    ("end", "following", "url"),
    [
        (f"{A}/lutkovno-", "gledalisce (3. 4. 2024).", f"{A}/lutkovno-gledalisce"),
        (f"{A}/letno/", "porocilo2024", f"{A}/letno/porocilo2024"),
        (f"{A}/porocilo.", "pdf (dostop 3. 4. 2024).", f"{A}/porocilo.pdf"),
        (f"{A}/clanek/123", "456 (dostop 3. 4. 2024).", f"{A}/clanek/123456"),
        (f"{A}/zakon", "#clen-20.", f"{A}/zakon#clen-20"),
        (f"{A}/web/20200304120000/", "http://b.example/x", f"{A}/web/20200304120000/http://b.example/x"),
        ("ht", "tps://a.example/x", f"{A}/x"),
        ("https://www.go", "v.si/teme", "https://www.gov.si/teme"),
        ("doi:10.1016/j.", "cell.2020.01.001.", "https://doi.org/10.1016/j.cell.2020.01.001"),
        (f"{A}/zakon", "RTV/STA (2021). Novica.", f"{A}/zakon"),
        (f"{A}/zakon/", "van der Berg, H. (2021). Novica.", f"{A}/zakon/"),
        (f"{A}/zakon.", "Pridobljeno 3. 4. 2024.", f"{A}/zakon"),
        (f"{A}/zakon,", "pridobljeno 3. 4. 2024.", f"{A}/zakon"),
        (f"{A}/zakon", "in drugod po spletu.", f"{A}/zakon"),
        (f"{A}/zakon", "[12] Novak, A.", f"{A}/zakon"),
    ],
)
def test_an_address_at_the_end_of_a_line_is_neither_cut_nor_glued(end, following, url):
    assert readings([*PROSE, full("Kos", end), following])[0][0] == url


def test_of_two_readings_the_longer_is_first():
    assert readings([*PROSE, full("Glej", f"{A}/novice/"), "kultura piše o tem."]) == [
        [f"{A}/novice/kultura", f"{A}/novice/"]
    ]


def test_the_number_of_the_next_reference_is_not_joined():
    assert readings([*PROSE, full("22.Kos", f"{A}/22"), "23.Smith J: Sodba."]) == [[f"{A}/22"]]


def test_a_line_in_other_type_is_not_skipped():
    lines = [*PROSE, full("Kos", f"{A}/13"), (60, 696, 12, "Novak, Ana: Sodba,"), (60, 684, 10, "2014.")]
    assert readings(lines) == [[f"{A}/13"]]


def test_a_word_that_would_have_fitted_is_not_joined():
    assert readings([*PROSE, f"Glej {A}/novice/", "kultura piše o tem."]) == [[f"{A}/novice/"]]


def test_an_address_goes_on_past_notes_page_numbers_and_running_heads():
    head, note = (60, 810, 10, "viri in opombe"), (60, 90, 8, f"Glej {A}/opomba.")
    first = [head, *PROSE, full("Kos", f"{A}/lutkovno-"), note, (280, 40, 10, "7")]
    second = [head, "gledalisce/2024 (3. 4. 2024).", *PROSE, (280, 40, 10, "8")]
    assert readings(first, second) == [[f"{A}/lutkovno-gledalisce/2024"], [f"{A}/opomba"]]


def test_columns_that_are_drawn_row_by_row_are_read_downwards():
    left = [*["splet je minljiv in viri gredo"] * 5, f"glej {A}/dolgi-", "naslov/2024 in drugod po svetu"]
    lines = [
        (x, 700 - 12 * at, 10, text) for at, own in enumerate(left) for x, text in ((60, own), (300, "desni stolpec"))
    ]
    assert readings(lines) == [[f"{A}/dolgi-naslov/2024"]]


def test_a_hyphen_in_a_hyphenated_paper_has_two_readings():
    prose = [full("Uvod", "min-"), "ljiv je."] * 3
    lines = [*prose, full("Kos", f"{A}/gleda-"), "lisce/1", full("Kos", f"{A}/lutkovno-"), "gledalisce/2"]
    assert readings(lines) == [
        [f"{A}/gledalisce/1", f"{A}/gleda-lisce/1"],
        [f"{A}/lutkovno-gledalisce/2", f"{A}/lutkovnogledalisce/2"],
    ]


@pytest.mark.parametrize(
    ("links", "urls"),
    [
        ({6: f"{A}/dolginaslov/2024", 7: f"{A}/dolginaslov/2024"}, [f"{A}/dolginaslov/2024"]),
        ({6: f"{A}/dolgi-naslov/2024?vir=1"}, [f"{A}/dolgi-naslov/2024?vir=1"]),
        ({6: f"{A}/dolgi-"}, [f"{A}/dolgi-naslov/2024"]),
        ({6: f"{A}/dolgi", 7: f"{A}/dolgi"}, [f"{A}/dolgi-naslov/2024"]),
        ({0: f"{A}/za-besedo", 1: "mailto:ana@a.example"}, [f"{A}/za-besedo", f"{A}/dolgi-naslov/2024"]),
    ],
    ids=["whole", "on the first line only", "cut", "cut on both lines", "behind words"],
)
def test_a_link_annotation_decides_unless_it_is_cut_itself(links, urls):
    assert readings([*PROSE, full("Kos", f"{A}/dolgi-"), "naslov/2024"], links=links) == [[url] for url in urls]


def test_an_address_has_its_reference_and_page_and_the_paper_its_date():
    paper = read_paper(typed_pdf(PROSE, [*PROSE, "Viri", f"Kos (2020). {A}/x.", "Novak (2021). Knjiga."]))
    assert (paper.addresses[0].context, paper.addresses[0].page) == (f"Kos (2020). {A}/x.", 2)
    assert (paper.date, paper.extension) == (datetime.date(2021, 3, 4), "")


def test_a_scan_is_refused_with_the_cause():
    with pytest.raises(Refusal, match="only pictures"):
        read_paper(typed_pdf([]))


def test_the_shared_paper_gives_its_six_addresses():
    paper = read_paper(shared_data("faults/wrapped_addresses.pdf").read_bytes())
    assert [address.url.partition("/t/")[2] for address in paper.addresses] == [
        "novice/2024/kultura/lutkovno-gledalisce-ljubljana-nova-predstava-za-otroke",
        "porocila/letno/statisticnoporocilo2024", "zakon", "dokumenti/gradiva/porocilo.pdf", "arhiv/clanek/123456",
        "map/@46.05,14.50,15z",
    ]  # fmt: skip


PIECES = st.sampled_from(["http://", "www.", "doi:10.1000/", "a.example", "ht", "ab", "12", "Ab", *" /,;()[]<>#.-%"])
PLACED = st.tuples(
    st.sampled_from([60, 80, 300]),
    st.integers(50, 60).map(lambda row: 12 * row),
    st.sampled_from([6, 10]),
    st.lists(PIECES).map("".join),
)


@given(
    st.lists(st.lists(PLACED, max_size=8), max_size=2),
    st.dictionaries(st.integers(0, 7), st.just(f"{A}/ab"), max_size=2),
)
def test_any_lines_are_read_and_a_sound_address_among_them_is_found(pages, links):
    found = readings(*pages, [f"Glej {A}/konec tukaj."], links=links)
    assert [f"{A}/konec"] in found
    assert not any(" " in url for urls in found for url in urls)
