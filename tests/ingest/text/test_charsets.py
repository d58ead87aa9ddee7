import codecs
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.text.charsets import decode, encoding_of
from tests.needs import shared_data

SLOVENE = "Čebelarji so v četrtek točili med. Žetev je končana, šola pa se začne že jutri."
TURKISH = "İstanbul'da yağmur yağıyor, çocuklar ışıklı sokakta şarkı söylüyor."
JAPANESE = "図書館は毎日たくさんのウェブページを集めて、未来の読者のために保存しています。"
LABELS = ["", "utf-8", "iso-8859-1", "windows-1250", "iso-8859-2", "koi8-r", "shift_jis", "euc-jp", "utf-16", "no-such"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((SLOVENE, name) for name in ("cp1250", "iso-8859-2", "utf-8", "utf-8-sig", "utf-16")),
        (TURKISH, "cp1254"),
        *((JAPANESE, name) for name in ("shift_jis", "euc-jp")),
        ("Библиотека сваког дана чува хиљаде страница за будуће читаоце и истраживаче.", "cp1251"),
        ("La città è più bella di notte, però la biblioteca è già chiusa.", "cp1252"),
    ],
)
def test_text_is_right_whatever_the_page_declares(text, encoding):
    for label in LABELS:
        page = f'<meta charset="{label}"><p>{text}</p>'
        body = page.encode(encoding)
        assert decode(body) == body.decode(encoding_of(body)).removeprefix("\ufeff") == page, label


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("večer", "windows-1250"), ("šola", "iso-8859-2"), ("très", "windows-1252"), ("Işık", "windows-1254"),
     ("мир", "koi8-r"), ("© 2004, cena 5 €", "windows-1250"), ("\ufeffšola", "utf-16-be")],
)  # fmt: skip
def test_a_single_word_is_read(text, encoding):
    assert decode(text.encode(encoding)) == text.removeprefix("\ufeff")


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(["", "plain text " * 30_000]), st.text("ašžčŠ©é日 ", max_size=4))
def test_valid_utf8_is_never_taken_for_another_encoding(start, end):
    body = (start + end).encode()
    assert (decode(body), encoding_of(body)) == (start + end, "utf-8")


def test_one_stray_byte_or_a_cut_does_not_spoil_utf8():
    assert decode(SLOVENE.encode() + b"\xa9 2004") == f"{SLOVENE}\ufffd 2004"
    assert decode(JAPANESE.encode()[:-1]).startswith(JAPANESE[:-1])


def test_real_files_decode_without_a_label():
    folder = shared_data("encodings")
    for line in (folder / "EXPECTED.tsv").read_text().splitlines()[1:]:
        name, encoding = line.split("\t")
        if encoding != "ISO-2022-JP":  # Its bytes are valid UTF-8.
            body = re.sub(rb"(?i)(charset|encoding)=", b"x=", (folder / name).read_bytes())
            assert decode(body) == body.decode(encoding), name


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.binary(max_size=200))
def test_any_bytes_give_text_that_can_be_stored(body):
    text = decode(body)
    assert text.encode().decode() == text
    assert codecs.lookup(encoding_of(body))
