import pytest

from ingest.exceptions import Refusal
from ingest.metadata.typed_dates import parse_typed_date, parse_typed_day, parse_typed_period

SPELLINGS = {
    "2019": "2019|2019.",
    "2019-03": "2019-03|3.2019|3/2019|201903|marec 2019|March 2019|mar2019",
    "2019-03-05": "5. 3. 2019|5.3.2019.|5/3/2019|2019-03-05|20190305|5. marca 2019|5 Mar 2019|March 5th, 2019",
    "2019-03-05T09": "2019030509",
    "2019-03-05T09:30": "2019-03-05T09:30|5. 3. 2019 9:30|201903050930",
    "2019-03-05T09:30:07": "2019-03-05T09:30:07Z|20190305093007",
}


@pytest.mark.parametrize(("iso", "text"), [(iso, text) for iso in SPELLINGS for text in SPELLINGS[iso].split("|")])
def test_a_typed_date_is_as_precise_as_it_was_typed(iso, text):
    assert parse_typed_date(text) == iso


@pytest.mark.parametrize(
    "text", ["", "včeraj", "25. 12.", "december", "25.12.19", "20191", "2019-", "zima 2019", "٢٠١٩"]
)
def test_an_incomplete_date_is_refused_and_never_completed(text):
    with pytest.raises(Refusal, match="cannot be read"):
        parse_typed_date(text)


@pytest.mark.parametrize("text", ["31. 2. 2019", "2019-13", "201913", "12/25/2019", "20191225103061", "0019", "2919"])
def test_an_impossible_date_is_refused_and_never_rearranged(text):
    with pytest.raises(Refusal, match="no such date"):
        parse_typed_date(text)


@pytest.mark.parametrize(
    "typed", ["5. 3. 2019", "2019-03-05T23:30", "2019-03-05T23:30:07.25-05:00", "2019-03-05T00:30+0100"]
)
def test_a_day_is_the_one_written_whatever_time_and_zone_follow(typed):
    assert parse_typed_day(typed) == "2019-03-05"


@pytest.mark.parametrize(
    ("typed", "period"),
    [
        ("2018/2019", "2018/2019"),
        ("2018-2019", "2018/2019"),
        ("2018 – 2019", "2018/2019"),
        ("2018/19", "2018/2019"),
        ("1999/00", "1999/2000"),
        ("2018-03-01/2019-04", "2018-03-01/2019-04"),
        ("2018-03-01T10:00Z/2018-03-02T11:00Z", "2018-03-01/2018-03-02"),
        ("1. 3. 2018 do 5. aprila 2018", "2018-03-01/2018-04-05"),
        ("2011-12", "2011-12"),
        ("12/2019", "2019-12"),
        ("2019/12/25", "2019-12-25"),
        ("2019-03-05T10:00:00-0500", "2019-03-05"),
        ("2019-03-05T10:00:00-2000", "2019-03-05"),
    ],
)
def test_a_range_is_kept_whole(typed, period):
    assert parse_typed_period(typed) == period


@pytest.mark.parametrize("typed", ["2019/2018", "2011/12", "2018-", "2018, 2019", "2018/2019/2020", "1.-5. 3. 2019"])
def test_an_unclear_range_is_refused_and_never_cut(typed):
    with pytest.raises(Refusal):
        parse_typed_period(typed)
