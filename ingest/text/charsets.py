"""Bytes to text. Labels are often wrong, so the bytes have the last word."""

import codecs
import io
import re
from collections import Counter
from collections.abc import Iterator
from typing import BinaryIO

import webencodings
from chardetng_py import detect as guess_encoding

from ingest.text import languages

SAMPLE = 65_536
ENOUGH_TO_GUESS = 48
"""With so many bytes outside ASCII, the detector is surer of a script than a label is."""

BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32le"),
    (codecs.BOM_UTF32_BE, "utf-32be"),
    (codecs.BOM_UTF16_LE, "utf-16le"),
    (codecs.BOM_UTF16_BE, "utf-16be"),
)
# What the web means by these names is wider than what Python does.
CODECS = {
    "shift_jis": "cp932", "euc-jp": "euc_jis_2004", "iso-2022-jp": "iso2022_jp_ext", "euc-kr": "cp949",
    "gbk": "gb18030", "big5": "big5hkscs", "utf-32le": "utf-32-le", "utf-32be": "utf-32-be",
}  # fmt: skip
COMMON_LATIN = ("windows-1250", "iso-8859-2", "windows-1252", "windows-1254")
LATIN = re.compile(r"windows-125[02478]|iso-8859-(2|3|4|10|13|14|15|16)|macintosh")
ALPHABETS = {
    "sl": "čšžćđ", "hr": "čšžćđ", "sr": "čšžćđ", "bs": "čšžćđ", "de": "äöüß", "it": "àèéìòù", "hu": "áéíóöőúüű",
    "tr": "çğıİöşüâîû", "cs": "áčďéěíňóřšťúůýž", "sk": "áäčďéíĺľňóôŕšťúýž", "pl": "ąćęłńóśźż", "ro": "ăâîşţșț",
    "fr": "àâçéèêëîïôœùûü", "es": "áéíñóúü¿¡ºª", "pt": "áàâãçéêíóôõúºª", "ca": "àçèéíïòóúü", "nl": "éèëïöü",
    "sv": "åäöé", "da": "æøåé", "is": "áæðéíóöúýþ", "et": "äõöüšž", "lt": "ąčęėįšųūž", "lv": "āčēģīķļņšūž", "sq": "çë",
}  # fmt: skip

_HEADER_LABEL = re.compile(r"""charset\s*=\s*["']?\s*([\w.:-]+)""", re.IGNORECASE)
_OWN_LABEL = re.compile(
    rb"""(?:<meta\s[^<>]{0,200}?charset\s*=|<\?xml\s[^<>]{0,100}?encoding\s*=|^@charset)\s*["']?\s*([\w.:-]+)""",
    re.IGNORECASE,
)
_HIGH_BYTES = re.compile(rb"[\x80-\xff][\x80-\xff]*")
_ASCII = bytes(range(128))
_ISO_2022_JP = re.compile(rb"\x1b\$[@B]")
_TAG = re.compile(r"<[^<>]*>")
# A sign such as © or » is no fault, except where a letter should stand: ®aba, ¹ola.
_SUSPECT = re.compile(r"[^\x00-\x7f\xa0\xad©®«»°§·£×€–—‘’‚“”„•…™²³´]|[©®](?=[A-Za-z])|(?<=[a-z])[«»³](?=[a-z])")
_MIXED_SCRIPTS = re.compile("[a-z][\u0370-\u1dff\u2500-\uffff]|[\u0370-\u1dff\u2500-\uffff][a-z]|\ufffd")


def decode(body: bytes, content_type: str = "") -> tuple[str, str]:
    """The text, and the name that browsers know its encoding by. Bytes that fit nothing become U+FFFD."""
    for mark, encoding in BYTE_ORDER_MARKS:
        # Editors and templates put UTF-8's mark before text in other encodings too.
        if body.startswith(mark):
            body = body[len(mark) :]
            if encoding != "utf-8":
                return _decoded(body, encoding), encoding
            break
    if unmarked := _utf16(body, content_type):
        return _decoded(body, unmarked), unmarked
    if b"\x1b" in body and body.isascii() and _ISO_2022_JP.search(body):
        return _decoded(body, "iso-2022-jp"), "iso-2022-jp"
    try:
        return body.decode(), "utf-8"
    except UnicodeDecodeError:
        encoding = _damaged_or_legacy(body, content_type)
        return _decoded(body, encoding), encoding


def decode_lines(stream: BinaryIO) -> Iterator[str]:
    """Each line as soon as it arrives, so that a filter can answer it. Text that is not UTF-8 is read whole first."""
    while line := stream.readline():
        try:
            text = None if b"\0" in line or b"\x1b" in line else line.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = None
        if text is None:
            yield from io.StringIO(decode(line + stream.read())[0], newline="\n")
        else:
            yield text


def _decoded(body: bytes, encoding: str) -> str:
    return body.decode(CODECS.get(encoding) or webencodings.lookup(encoding).codec_info.name, "replace")


def _named(label: str) -> str | None:
    known = webencodings.lookup(label) or webencodings.lookup(label.lower().replace("_", "-").replace("cp-", "cp"))
    return known.name if known and known.name not in ("replacement", "x-user-defined", "hz-gb-2312") else None


def _utf16(body: bytes, content_type: str) -> str | None:
    """UTF-16 without a mark shows in the zero bytes of its spaces, digits and markup."""
    head = body[:2048]
    if b"\0" not in head:
        return None
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(4 * min(even, odd), 0 if "utf-16" in content_type.lower() else len(head) // 8):
        return "utf-16le" if odd > even else "utf-16be"
    return None


def _labels(body: bytes, content_type: str) -> list[str]:
    """The legacy encodings that are claimed. The page's own comes first: servers add one by default."""
    own, header = _OWN_LABEL.search(body[:8192]), _HEADER_LABEL.search(content_type)
    names = [own and _named(own[1].decode()), header and _named(header[1])]
    return [name for name in names if name and not name.startswith("utf-")]


def _damaged_or_legacy(body: bytes, content_type: str) -> str:
    first = _HIGH_BYTES.search(body)
    start = max(0, first.start() - 1024) if first else 0
    sample = body[start : start + SAMPLE]
    high = len(sample.translate(None, _ASCII))
    as_utf8, consumed = codecs.utf_8_decode(sample, "replace", False)
    broken = as_utf8.count("\ufffd")
    sound = len(as_utf8) - (len(sample) - high) - broken
    if sound > 2 * broken or (not broken and consumed < len(sample) and "utf-8" in content_type.lower()):
        return "utf-8"

    labels = _labels(body, content_type)
    # The detector rules out an encoding for one broken character, such as a cut at the end leaves.
    whole = sample[: max(sample.rfind(b"\n"), sample.rfind(b">")) + 1]
    guess = _named(guess_encoding(whole if len(whole) > 0.9 * len(sample) else sample).replace("cp874", "tis-620"))
    others = [name for name in (*labels, guess) if name and not LATIN.fullmatch(name)]
    if guess and guess in others and high >= ENOUGH_TO_GUESS:
        return guess
    for name in others:
        if not _MIXED_SCRIPTS.search(_decoded(sample, name)):
            return name
    return _best_latin(sample, [name for name in (*labels, guess, *COMMON_LATIN) if name and LATIN.fullmatch(name)])


def _best_latin(sample: bytes, candidates: list[str]) -> str:
    """The encoding whose letters best fit one language's alphabet; among equals, the text's language decides."""
    # The candidates differ only outside ASCII, and a sign is judged by its neighbours.
    telling = b"\n".join(sample[max(0, run.start() - 1) : run.end() + 1] for run in _HIGH_BYTES.finditer(sample))
    texts = {name: _decoded(telling, name) for name in dict.fromkeys(candidates)}

    def misfit(name: str) -> tuple[int, int]:
        letters = Counter(_SUSPECT.findall(texts[name]))
        strangers = {
            language: sum(n for letter, n in letters.items() if letter not in alphabet + alphabet.upper())
            for language, alphabet in ALPHABETS.items()
        }
        fewest = min(strangers.values())
        return strangers.get(language, fewest), fewest

    language = languages.detect(" ".join(_TAG.sub(" ", sample.decode("ascii", "ignore")).split()), "")
    return min(texts, key=misfit)
