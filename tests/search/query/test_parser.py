from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.exceptions import Refusal
from search.query.builder import build_query, narrowed
from search.query.parser import parse
from search.query.periods import time_of
from search.query.tree import And, FieldFilter
from tests.search.pages import page

PIECES = [
    "hiša", "je", "OR", "NOT", "-", "(", ")", '"', "»", "~", "~2", "*", "=", " ", " ", ":", "title:", "site:",
    "url:", "from:", "to:", "udc:", "lang:", "2019", "25. 12. ", "x.si", "/", "http://",
    "\x00", "\ud800", "\\", "[", "東", "İ", "ſ", "²", "٣",
]  # fmt: skip
QUERIES = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join)


def period(query):
    found = parse(query).period
    return f"{time_of(found.first):%Y-%m-%d %H:%M:%S} {time_of(found.last):%Y-%m-%d %H:%M:%S}"


@pytest.mark.parametrize(
    "date",
    ["25. 12. 2019", "25.12.2019", "2019-12-25", "25/12/2019", "2019/12/25", "20191225", '"25. 12. 2019"',
     "25. decembra 2019", "25 Dec 2019", "25.\xa012.\xa02019", "25.12.2019."],
)  # fmt: skip
def test_every_spelling_of_a_day_is_one_date(date):
    assert period(f"from:{date} to: {date} zima") == "2019-12-25 00:00:00 2019-12-25 23:59:59"


def test_a_year_or_month_runs_to_its_end():
    assert period("from:2019 to:2020-02") == "2019-01-01 00:00:00 2020-02-29 23:59:59"
    assert period("from:5.2019 to:junij 2019") == "2019-05-01 00:00:00 2019-06-30 23:59:59"


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("from:31. 2. 2019", "no such date"),
        ("to:2019-13", "no such date"),
        ("from:0000", "no such date"),
        ("from:včeraj", "cannot be read"),
        ("from:zima 2019", "cannot be read"),
        ("from:25.12.19", "cannot be read"),
        ("from:20191", "cannot be read"),
        ("zima from:", "needs a value"),
        ("title:", "needs a value"),
        ("from:2020 to:2019", "later than"),
        ("zima OR from:2019", "whole query"),
        ("-to:2019", "whole query"),
        ("!!! ???", "no word"),
        ("a " * 51, "50 words"),
        ("a" * 2001, "2000 characters"),
        ("(" * 500 + "a", "10 deep"),
        ('"a b"~101', "100 words apart"),
        ("http://[", "not a web address"),
    ],
    ids=lambda value: value[:20],
)
def test_a_query_that_cannot_be_read_is_refused_and_never_widened(query, cause):
    with pytest.raises(Refusal, match=cause):
        parse(query)


def test_the_advanced_form_builds_the_same_queries():
    fields = {"title": "nova hiša", "site": " gov.si ", "collection": "Volitve 2022", "from": "25. 12. 2019", "to": ""}
    assert build_query(all_words="a b", phrase='c "d"', any_words="e, OR »f g«", without="h -i", **fields) == (
        'a b "c d" (e OR "f g") -h -i title:nova title:hiša site:gov.si collection:"Volitve 2022" from:"25. 12. 2019"'
    )


@pytest.mark.parametrize(
    "query", ["a OR b", '"a b', "(a OR (b", "a OR", "a) (b", "a -", "https://x.si/a_(b)", "", "x.si"]
)
def test_a_facet_narrows_any_query(query):
    root = parse(narrowed(query, "lang:sl")).root
    assert isinstance(root, And)
    assert root.parts[-1] == FieldFilter("lang", "sl")


def test_no_query_breaks_an_engine(archive, engine):
    archive.add_records(page("a", "Hiša je stara."))

    @given(QUERIES)
    def answered_or_refused(query):
        try:
            assert archive.search(query).total in (0, 1)
        except Refusal as refusal:
            assert type(refusal) is Refusal

    answered_or_refused()


@given(QUERIES)
def test_a_query_that_can_be_read_can_be_narrowed(query):
    with suppress(Refusal):
        assert FieldFilter("lang", "sl") in parse(narrowed(query, "lang:sl")).root.parts
