from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perma.links.codes import ALPHABET, MistypedCode, random_code, read_code, with_check

sevens = st.text(ALPHABET, min_size=7, max_size=7)


def test_the_algorithm_has_not_changed():
    """Worked by hand: x⁷ is x⁴ + x² (20, "N"), and 1·x is 2 ("4")."""
    assert [with_check(seven) for seven in ("2222222", "3222222", "2222223")] == ["2222-2222", "3222-222N", "2222-2234"]


@given(sevens)
@settings(max_examples=20)
def test_every_wrong_character_and_every_swap_is_called_mistyped(seven):
    code = with_check(seven).replace("-", "")
    wrong = {code[:at] + other + code[at + 1 :] for at in range(8) for other in ALPHABET + "01IO"}
    wrong |= {code[:a] + code[b] + code[a + 1 : b] + code[a] + code[b + 1 :] for a, b in combinations(range(8), 2)}
    for typed in wrong - {code}:
        with pytest.raises(MistypedCode):
            read_code(typed)


@pytest.mark.parametrize(
    "spelling",
    [
        "{a}{b}",
        "{a}–{b}",
        "{a}-{b}.",
        " ({a} {b}), ",
        "{a}\u00ad-\n{b}",
        "https://arhiv.example/p/{a}-{b}/?quote=x",
        "https://arhiv.example/p/{a}-{b}#cite",
        "https://arhiv.example/p/{a}-{b}?quote=a/p/b",
        "#{a}-{b}",
    ],
)
def test_a_code_copied_from_print_resolves(spelling):
    code = random_code()
    typed = spelling.format(a=code[:4], b=code[5:])
    assert read_code(typed) == read_code(typed.lower()) == code


@given(st.text())
def test_any_text_is_a_code_or_mistyped(text):
    try:
        code = read_code(text)
    except MistypedCode:
        return
    assert read_code(code) == code
