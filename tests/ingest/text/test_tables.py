import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.csv_writer import csv_lines
from ingest.exceptions import Refusal
from ingest.text.tables import read_table

COLUMNS = {"title": ["naslov"], "udc": ["UDK vrstilec"], "note": []}
EXPECTED = [{"title": "Čebele, med in šola", "udc": "638.1", "note": ""}, {"title": "Žito", "udc": "633", "note": ""}]


def cells(data, **options):
    return [row.cells for row in read_table(data, COLUMNS, required=["title", "udc"], **options)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1250", "iso-8859-2", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        'title,udc\n"Čebele, med in šola",638.1\nŽito,633',
        "sep=;\r\nIzvoz, 2024;;\r\n;;\r\n NASLOV ;UDK_vrstilec (glavni);\r\n"
        "Čebele, med in šola;638.1;\r\n;;\r\nŽito;633;\r\n",
        "id\tudc\tTitle\r1\t638.1\tČebele, med in šola\r\r2\t633\tŽito\xa0\r",
        '```\ntitle, udc\n"Čebele, med in šola", 638.1\ntitle,udc\n# opomba\nŽito,="633"\n```\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text, encoding):
    assert cells(text.encode(encoding)) == EXPECTED


def test_a_list_needs_no_header_and_an_address_may_hold_a_comma():
    text = "a.example\n\nb.example/x,y\nc.example\n"
    rows = read_table(text, {"url": []}, required=["url"], header=False)
    assert [(row.line, row["url"]) for row in rows] == [(1, "a.example"), (3, "b.example/x,y"), (4, "c.example")]


def test_a_table_without_a_header_is_split_by_what_every_row_has():
    rows = cells("Čebele,638.1; 595.7\nŽito,633; 664\nLov,639\n", header=False)
    assert [row["title"] for row in rows] == ["Čebele", "Žito", "Lov"]


def test_our_own_export_reads_back():
    exported = "".join(csv_lines(["title", "udc"], [["-ica\n„2“", "=163.6"]]))
    assert cells(exported) == [{"title": "-ica\n„2“", "udc": "=163.6", "note": ""}]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "needs a header row with these columns: title, udc"),
        (b"title,year\na,1", "needs a header row"),
        (b"PK\x03\x04", "save it as CSV"),
        (b'title,udc\na,1\n"b,2\nc,3', "Line 3 opens a quotation mark"),
        (b"title,udc\na, b,1", "Line 2 has more cells"),
    ],
)
def test_a_table_that_would_be_misread_is_refused_with_the_cause(data, message):
    with pytest.raises(Refusal, match=message):
        cells(data)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.text('ab,;\t"\n\r\0\x01 ', max_size=30))
def test_any_text_gives_clean_rows_or_a_refusal(text):
    try:
        rows = cells(text.encode(), header=False)
    except Refusal as refusal:
        assert "Line" in str(refusal)
    else:
        assert all(set(row) == set(COLUMNS) and "\0" not in "".join(row.values()) for row in rows)
