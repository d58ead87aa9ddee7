import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.text.charsets import decode, decode_lines
from tests.needs import shared_data

SLOVENE = "Čebelarji so v četrtek točili med. Žetev je končana, šola pa se začne že jutri."
TURKISH = "İstanbul'da yağmur yağıyor, çocuklar ışıklı sokakta şarkı söylüyor."
JAPANESE = "図書館は毎日たくさんのウェブページを集めて、未来の読者のために保存しています。"
LABELS = ["", "utf-8", "iso-8859-1", "windows-1250", "iso-8859-2", "koi8-r", "shift_jis", "euc-jp", "utf-16", "no-such"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(
            (SLOVENE, name)
            for name in ("cp1250", "iso-8859-2", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
        ),
        (TURKISH, "cp1254"),
        *((JAPANESE, name) for name in ("shift_jis", "euc-jp", "iso-2022-jp")),
        ("Библиотека сваког дана чува хиљаде страница за будуће читаоце и истраживаче.", "cp1251"),
        ("La città è più bella di notte, però la biblioteca è già chiusa.", "cp1252"),
    ],
)
def test_text_is_right_whatever_header_and_meta_claim(text, encoding):
    for header in LABELS:
        for meta in LABELS:
            page = f'<meta charset="{meta}"><p>{text}</p>'
            assert decode(page.encode(encoding), f"text/html; charset={header}")[0] == page, (header, meta)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("večer", "windows-1250"), ("šola", "iso-8859-2"), ("très", "windows-1252"), ("日本", "shift_jis"),
     ("Işık", "windows-1254"), ("мир", "koi8-r"), ("© 2004, cena 5 €", "windows-1250")],
)  # fmt: skip
def test_a_right_label_settles_a_single_word(text, encoding):
    assert decode(text.encode(encoding), f"text/plain; charset={encoding}") == (text, encoding)


def test_one_stray_byte_or_a_cut_does_not_spoil_utf8():
    assert decode(SLOVENE.encode() + b"\xa9 2004")[0] == f"{SLOVENE}\ufffd 2004"
    assert decode(JAPANESE.encode()[:-1])[0].startswith(JAPANESE[:-1])


def test_real_files_decode_with_no_label_and_with_a_wrong_one():
    folder = shared_data("encodings")
    for line in (folder / "EXPECTED.tsv").read_text().splitlines()[1:]:
        name, encoding = line.split("\t")
        body = re.sub(rb"(?i)(charset|encoding)=", b"x=", (folder / name).read_bytes())
        # Browsers read Shift_JIS as Windows does, which differs in the wave dash and a few other signs.
        expected = body.decode("cp932" if encoding == "Shift_JIS" else encoding)
        for label in LABELS:
            assert decode(body, f"text/html; charset={label}")[0] == expected, (name, label)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1250", "utf-16"])
def test_lines_keep_their_number_in_any_encoding(encoding):
    lines = ["prva\n", "\n", f"{SLOVENE}\r\n", "zadnja"]
    assert list(decode_lines(io.BytesIO("".join(lines).encode(encoding)))) == lines


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.binary(max_size=200), st.sampled_from([*LABELS, "replacement", "x-user-defined", "big5", "iso-8859-8-i"]))
def test_any_bytes_give_text_that_can_be_stored(body, label):
    text, encoding = decode(body, f"text/html; charset={label}")
    assert encoding
    assert text.encode().decode() == text
