"""Only text is read here: none of these addresses is fetched."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.exceptions import Refusal
from perma.papers.reader import read_list, read_paper

A, B, MAP = "https://a.example/x", "https://b.example/y?q=1,2", "https://m.example/map/@46.05,14.50,15z"
SICI = "10.1002/(SICI)1097-0258(199808)17:15<1661::AID-SIM968>3.0.CO;2-2"


def urls_in(text):
    return [address.url for address in read_list(text).addresses]


@pytest.mark.parametrize(
    ("text", "addresses"),
    [
        (f"Viri\r\n\r\n {A} \r\n{B}\r\n{A}\r\n", [A, B]),
        (f"{A}#clen-20\n{A}#clen-21\n{A}#clen-20\n{A}", [f"{A}#clen-20", f"{A}#clen-21", A]),
        (f"Novak (2020). Dostopno na: <{A}>. Glej tudi ({B}), „{A}“.", [A, B]),
        (f"{A},{B};{A}", [A, B]),
        (f"[vir]({A}) in https://w.example/Bled_(kraj).", [A, "https://w.example/Bled_(kraj)"]),
        (f"Glej {A}.² Ali {B}[3].", [A, B]),
        ("1. a.example/x\n- www.b.example\nčebela.example\nana@c.example\nnpr. tako\nporocilo.pdf",
         ["a.example/x", "www.b.example", "čebela.example"]),
        ("Novak. Delo, 2020, delo.si/kultura/lutke. Node.js/React, in/ali d.o.o./s.p.", ["delo.si/kultura/lutke"]),
        ("https://a.example/#/ena\nhttps://a.example/#/dva", ["https://a.example/#/ena", "https://a.example/#/dva"]),
        ("https://arhiv.example/web/2020/https://a.example/", ["https://arhiv.example/web/2020/https://a.example/"]),
        ("ftp://a.example/x\nhttp://[a", ["ftp://a.example/x", "http://[a"]),
        ("Glej doi:10.1000/a-1. (DOI: 10.1000/b(2)3), https://doi.org/10.1000/a-1 in U-I-10.2020/21.",
         ["https://doi.org/10.1000/a-1", "https://doi.org/10.1000/b(2)3"]),
        (f"doi:{SICI}.", ["https://doi.org/" + SICI.replace("<", "%3C").replace(">", "%3E")]),
        ("@misc{a,\n url = {https://a.example/a\\_b},\n doi = {10.1000/c},\n}",
         ["https://a.example/a_b", "https://doi.org/10.1000/c"]),
        (f"Glej {A} [https://arhiv.example/p/7K3M-Q9XA].", [A]),
    ],
)  # fmt: skip
def test_addresses_are_found_as_people_write_them(text, addresses):
    assert urls_in(text) == addresses


@pytest.mark.parametrize(
    "text",
    [
        f"Delež je 1,5 odstotka,glej {MAP} in drugod.\nRast je 2,5 odstotka,glej {B}.",
        f"Novak, A., 2020, {MAP}\nKos, B., 2021, {B}",
        f"Viri,opombe\n\nNovak (2020). Zemljevid. {MAP}\nKos (2021). Str. 3,4. {B}",
        f"{MAP}\n{B}",
    ],
)
def test_a_plain_text_is_not_a_csv(text):
    assert urls_in(text) == [MAP, B]


@pytest.mark.parametrize(
    "text",
    [
        f'naslov;url;leto\nPrvi;{A};2020\n"Drugi";"{B}";2021',
        f'sep=,\nMoji viri,,\n,,\nnaslov,url,leto\n"Prvi, z\nvejico",{A},2020\nDrugi,"{B}",2021\n,,',
        f"naslov,url\nPrvi,{A}\nDrugi,{B}",
        f'Prvi,{A},2020\nDrugi,"{B}",2021',
        f'{A},Prvi vir\n"{B}",Drugi',
        f"{A};2020;\n{B};2021;",
        f"url\tnaslov\n{A}\tPrvi\n{B}\tDrugi",
        f'url,opomba\n{A},\n,"glej {B}, str. 3"',
        f"| url | naslov |\n|{A}|Prvi|\n|{B}|Drugi|",
    ],
)
def test_a_table_is_read_as_spreadsheets_save_it(text):
    assert urls_in(text) == [A, B]


def test_references_copied_from_a_pdf_are_unwrapped_and_a_list_is_not():
    text = f"Novak (2020). {A}/lutkovno-\ngledalisce/2020 (3. 4. 2024).\nKos (2021). {B}\nRTV/STA (2021). Novica."
    assert urls_in(text) == [f"{A}/lutkovno-gledalisce/2020", B]
    assert urls_in(f"{A}_\nb.example/y\nPrvi {A}-\n{B}") == [f"{A}_", "b.example/y", f"{A}-", B]


def test_an_address_has_the_words_around_it():
    (address,) = read_list(f"Uvod\n{'Dolg uvod. ' * 30}Glej {A}, str. 3.\nKonec").addresses
    assert address.context.startswith("… ") and address.context.endswith(f"Dolg uvod. Glej {A}, str. 3.")
    assert address.printed == address.found_as == A


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1250"])
def test_a_text_file_is_read_in_any_encoding(encoding):
    paper = "Več o čebelah\0 in njihovi reji piše na https://a.example/čebele.".encode(encoding)
    assert [address.url for address in read_paper(paper).addresses] == ["https://a.example/čebele"]


def test_a_web_page_is_read_without_its_escapes():
    page = f'<!doctype html><a href="{A}?a=1&amp;b=2">vir</a>'.encode()
    assert [address.url for address in read_paper(page).addresses] == [f"{A}?a=1&b=2"]


@pytest.mark.parametrize("body", [b"%PDF-1.4 cut", b"PK\x03\x04cut", b"\xd0\xcf\x11\xe0" + bytes(range(256)) * 4])
def test_a_file_that_cannot_be_read_gets_a_message(body):
    with pytest.raises(Refusal):
        read_paper(body)


@given(
    st.lists(
        st.sampled_from(["http://", "www.", "doi:", "10.1000/", "a.example", *'\n /,;()[]#.-%"']) | st.text(max_size=3)
    )
)
def test_addresses_are_found_around_any_text_and_have_no_spaces(pieces):
    last = "https://c.example/konec"
    addresses = urls_in(f"Glej {A} in\n{''.join(pieces)}\n\nGlej {last}.")
    assert (addresses[0], addresses[-1]) == (A, last)
    assert [address for address in addresses if " " in address] == []
