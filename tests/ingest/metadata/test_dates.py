from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.metadata.dates import DateMatch, find_dates, read_date
from ingest.metadata.months import month_named, slovene_genitive

CHRISTMAS = """25. decembra 2019|sreda, 25. december 2019 ob 10.30|25. 12. 2019|25.12.2019|25.12.19
|25/12/2019|12/25/2019|2019-12-25T23:59:00+01:00|2019/12/25|20191225|D:20191225120000+01'00'
|1577275200|1577275200000|Dec. 25th, 2019|25 DEC 2019
|Wed, 25 Dec 2019 10:00:00 GMT|Wed Dec 25 10:00:00 CET 2019|25. Dezember 2019|25 de diciembre de 2019|25 décembre 2019
|25. prosinca 2019.|2019. december 25.|25 Aralık 2019|2019年12月25日|25.\xa012.\xa02019|10:30 25.12.2019"""


@pytest.mark.parametrize("text", CHRISTMAS.split("|"))
def test_every_spelling_gives_one_day(text):
    assert read_date(text) == "2019-12-25"


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("3/4/2019", "en-US", "2019-03-04"),
        ("3/4/2019", "en-GB", "2019-04-03"),
        ("3.4.2019", "en", "2019-04-03"),
        ("3. listopada 2019", "hr", "2019-10-03"),
        ("3 listopada 2019", "pl", "2019-11-03"),
        ("decembra 2019", "sl", "2019-12"),
        ("marcu 2019", "sl", "2019-03"),
        ("5. studenog 2019.", "hr", "2019-11-05"),
        ("5. септембра 2019.", "sr", "2019-09-05"),
        ("5 augusti 2019", "sv", "2019-08-05"),
        ("5 March 2019", "en/de", "2019-03-05"),
        ("2019", "", "2019"),
    ],
)
def test_a_date_is_read_by_its_language_and_no_finer_than_it_is_written(text, language, expected):
    assert read_date(text, language) == expected


@pytest.mark.parametrize("text", ["", "31. 2. 2019", "1.2.10", "10.10.10.10", "0000-00-00", "včeraj", "01 234 5678"])
def test_what_is_no_date_gives_none(text):
    assert read_date(text) is None


def test_slovene_months_are_read_and_written_in_their_cases():
    genitives = "januarja februarja marca aprila maja junija julija avgusta septembra oktobra novembra decembra"
    for number, genitive in enumerate(genitives.split(), 1):
        assert slovene_genitive(number) == genitive
        assert month_named(genitive, "sl") == month_named(f"{genitive[:-1]}u", "sl") == number


@given(st.text("0123456789 ./-,T:年月٣²decmajDEC\n"), st.dates(date(1000, 1, 1), date(2099, 12, 31)))
def test_a_date_is_found_after_any_text_and_whatever_else_is_found_is_a_real_day(noise, day):
    written = f"{day.day}. {day.month}. {day.year}"
    text = f"{noise} | {written}"
    *others, last = find_dates(text)
    assert last == DateMatch(day.isoformat(), len(text) - len(written), len(text))
    assert all(date.fromisoformat(found.day) and 0 <= found.start < found.end <= len(noise) for found in others)
    assert read_date(f"{written} | {noise}") == day.isoformat()
    assert len(read_date(noise) or "") in (0, 4, 7, 10)
