import pytest
from hypothesis import given
from hypothesis import strategies as st

from classify.udc.notation import MAX_LENGTH, InvalidNotation, cut, digits_of, parse
from tests import needs


@pytest.mark.parametrize(
    ("typed", "main", "auxiliaries"),
    [
        ("005.921.1-022.324:004.738", ["005.921.1", "004.738"], ["-022.324"]),
        ("622+669::66", ["622", "669", "66"], []),
        ("621.37/.38", ["621.37", "621.38"], []),
        ("592/599", ["592", "599"], []),
        ('[33:63](497.4+436)"1990/..."=163.6', ["33", "63"], ["(497.4+436)", '"1990/..."', "=163.6"]),
        ("323.1(=163.2/.6)(0:82-3)", ["323.1"], ["(=163.2/.6)", "(0:82-3)"]),
        ("811.162.1'366'374", ["811.162.1"], ["'366", "'374"]),
        ("821.163.6-1/-9", ["821.163.6"], ["-1/-9"]),
        ("94(438).03/.08", ["94"], ["(438)", ".03/.08"]),
        ("630*81", ["630"], ["*81"]),
        ("929Kocbek E.:32(497.4Celje)", ["929", "32"], ["Kocbek E.", "(497.4Celje)"]),
        ("913(438)A/Z", ["913"], ["(438)", "A/Z"]),
        ("(497.4)63", ["63"], ["(497.4)"]),
        ("(043.2)", [], ["(043.2)"]),
    ],
)
def test_a_notation_is_taken_apart(typed, main, auxiliaries):
    notation = parse(typed)
    assert (notation.text, list(notation.main), list(notation.auxiliaries)) == (typed, main, auxiliaries)


@pytest.mark.parametrize(
    ("typed", "standard"),
    [
        ("UDK 638.1", "638.1"),
        ("udc: 638.1 (497.4).", "638.1(497.4)"),
        ("\ufeff 616\u00a0–\u00a0001 : 796 ;", "616-001:796"),
        ("94(497.4)„1941/1945“", '94(497.4)"1941/1945"'),
        ("94»19«", '94"19"'),
        ("323 (480) '1918'", '323(480)"1918"'),
        ("811.163.6‘367", "811.163.6'367"),
        ("519.62/ .64", "519.62/.64"),
        ("630&3", "630*3"),
        ("664:366](061)", "[664:366](061)"),
        ("929 Z\u030cemva", "929Žemva"),
    ],
)
def test_what_people_type_is_put_in_the_standard_spelling(typed, standard):
    assert parse(typed).text == standard


@pytest.mark.parametrize(
    ("typed", "position", "cause"),
    [
        ("", 1, "number is missing"),
        ("čebele", 1, "number is missing"),
        ("UDK 63:", 8, "number is missing"),
        ("63+:33", 4, "number is missing"),
        ("63()", 4, "number is missing"),
        ("63(497.4", 3, "never closed"),
        ("63(497.4]", 9, "closes nothing"),
        ("6381", 4, "every third digit"),
        ("63 33", 4, "sign such as"),
        ('94"1945', 3, "quotation marks"),
        ("63..1", 3, "digits must follow"),
        ("63<b>", 3, "character <"),
        ("63\0", 3, "U+0000"),
        ("63:" * 200, MAX_LENGTH + 1, "at most"),
    ],
)
def test_an_error_names_its_position_and_cause(typed, position, cause):
    with pytest.raises(InvalidNotation) as refused:
        parse(typed)
    assert refused.value.position == position
    assert cause in str(refused.value)


@given(
    st.lists(st.sampled_from([*"0169.:+/-=*'\"()[] aŽ,", "638.1", "(497.4)", '"19"']), max_size=14).map("".join)
    | st.text()
)
def test_any_text_is_refused_or_read_into_a_spelling_that_reads_the_same(typed):
    try:
        notation = parse(typed)
    except InvalidNotation as bad:
        assert 1 <= bad.position <= len(typed) + 1
    else:
        assert parse(notation.text).main == notation.main


def test_the_leading_number_places_a_notation():
    assert digits_of("[638.1+33](497.4)") == "6381"
    assert [cut("65.012:33", depth) for depth in (2, 3, 9)] == ["65", "65.0", "65.012"]


def test_nearly_all_real_notations_are_read(udc):
    lines = udc("parse", input=needs.shared_data("udc/notations.txt").read_text(), status=1).lines
    assert len(lines) == 3000
    assert sum(line["error"] is None for line in lines) >= 0.99 * len(lines)


def test_the_command_answers_each_line_with_a_line(udc):
    good, empty, bad = udc("parse", input="UDK 63(497.4)\r\n\n63(\n", status=1).lines
    assert good == {"notation": "63(497.4)", "main": ["63"], "auxiliaries": ["(497.4)"], "error": None}
    assert empty["error"]
    assert bad["error"].startswith("Position 3")
