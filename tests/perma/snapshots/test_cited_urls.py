"""Only text is read here: none of these addresses is fetched."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.exceptions import Refusal
from perma.snapshots.cited_urls import _in_print, addresses_in_list, addresses_in_paper

A, B = "https://a.example/x", "https://b.example/y?q=1,2"


@pytest.mark.parametrize(
    ("text", "addresses"),
    [
        (f"Viri\r\n\r\n {A} \r\n{B}\r\n{A}#del\r\n", [A, B]),
        (f"Novak (2020). Dostopno na: <{A}>. Glej tudi ({B}), „{A}“.", [A, B]),
        (f"{A},{B};{A}", [A, B]),
        (f'naslov;url;leto\nPrvi;{A};2020\n"Drugi";"{B}";2021', [A, B]),
        (f"naslov,url,leto\nPrvi,{A},2020\nDrugi,{A}2,2021", [A, f"{A}2"]),
        (f"[vir]({A}) in https://w.example/Bled_(kraj).", [A, "https://w.example/Bled_(kraj)"]),
        ("1. a.example/x\n- www.b.example\nčebela.example\nana@c.example\nnpr. tako",
         ["a.example/x", "www.b.example", "čebela.example"]),
        ("https://a.example/#/ena\nhttps://a.example/#/dva", ["https://a.example/#/ena", "https://a.example/#/dva"]),
        ("https://arhiv.example/web/2020/https://a.example/", ["https://arhiv.example/web/2020/https://a.example/"]),
        ("ftp://a.example/x\nhttp://[", ["ftp://a.example/x", "http://["]),
    ],
)  # fmt: skip
def test_addresses_are_found_as_people_write_them(text, addresses):
    assert addresses_in_list(text) == addresses


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1250"])
def test_a_text_file_is_read_in_any_encoding(encoding):
    paper = "Več o čebelah\0 in njihovi reji piše na https://a.example/čebele.".encode(encoding)
    assert addresses_in_paper(paper) == ["https://a.example/čebele"]


def test_an_address_that_print_broke_is_made_whole():
    text = "Glej https://a.example/novice/\n2020/lutke.html in https://b.example/\nNovak, A.: https://c.example/dolgnaslov."
    assert _in_print(text, ["https://c.example/dolg-naslov"]) == [
        "https://a.example/novice/2020/lutke.html", "https://b.example/", "https://c.example/dolg-naslov",
    ]  # fmt: skip


@pytest.mark.parametrize("body", [b"%PDF-1.4 cut", b"PK\x03\x04cut", b"\xd0\xcf\x11\xe0" + bytes(range(256)) * 4])
def test_a_file_that_cannot_be_read_gets_a_message(body):
    with pytest.raises(Refusal):
        addresses_in_paper(body)


@given(st.lists(st.sampled_from(["http://", "www.", "a.example", "\n", *" /,;()[]#.-%"]) | st.text(max_size=3)))
def test_addresses_are_found_around_any_text_and_have_no_spaces(pieces):
    last = "https://c.example/konec"
    text = f"Glej {A} in\n{''.join(pieces)}\n\nGlej {last}."
    for addresses in (addresses_in_list(text), _in_print(text, [])):
        assert (addresses[0], addresses[-1]) == (A, last)
        assert [address for address in addresses if " " in address] == []
