from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.describe.extraction.amounts import Amount, amounts_in


@pytest.mark.parametrize(
    ("text", "language", "number", "currency"),
    [
        ("125,90 €", "sl", "125.90", "EUR"),
        ("1.299,00\xa0€", "sl", "1299.00", "EUR"),
        ("1.699 €", "sl", "1699", "EUR"),
        ("1,699 €", "sl", "1.699", "EUR"),
        ("£1,699", "en", "1699", "GBP"),
        ("$1,299.50", "sl", "1299.50", "USD"),
        ("443.60 EUR", "sl", "443.60", "EUR"),
        ("Cena: 1 299 000,5 SIT", "sl", "1299000.5", "SIT"),
        ("1.234.567 evrov", "en", "1234567", "EUR"),
        ("CHF 1'299.95", "de", "1299.95", "CHF"),
        ("199,- €", "de", "199", "EUR"),
        ("443⁶⁰ €", "sl", "443.60", "EUR"),
        ("od 0.125", "sl", "0.125", ""),
        ("−5 °C", "sl", "-5", ""),
        ("12 knjig", "sl", "12", ""),
    ],
)
def test_an_amount_is_read_by_the_pages_language(text, language, number, currency):
    assert amounts_in(text, language) == [Amount(Decimal(number), currency)]


def test_a_sign_goes_with_one_number_only():
    assert amounts_in("5 € 10 kosov", "sl") == [Amount(Decimal(5), "EUR"), Amount(Decimal(10))]
    assert amounts_in("$5 $10", "en") == [Amount(Decimal(5), "USD"), Amount(Decimal(10), "USD")]
    assert amounts_in("25.12.2019", "sl") == []


@given(st.decimals(0, 10**9, places=2), st.sampled_from([".,", " ,", ",.", "'."]), st.sampled_from(["sl", "en"]))
def test_a_sum_with_cents_reads_back_in_any_spelling(number, marks, language):
    written = f"{number:,}".translate(str.maketrans(",.", marks))
    assert amounts_in(f"Cena {written} €", language) == [Amount(number, "EUR")]
