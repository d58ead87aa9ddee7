"""The built-in outline. Its notations are UDC's; its captions and typical words are model-written.

In the files a blank line separates entries. An entry is `notation | Slovene caption | English caption`, and then a
line of words for each language, where an underscore joins the words of a phrase.
"""

from functools import cache
from importlib.resources import files

from classify.udc.scheme_entries import SchemeEntry

EDITION = "Hramba outline 1"

LANGUAGE_AUXILIARIES = {
    "en": "=111", "de": "=112.2", "it": "=131.1", "fr": "=133.1", "es": "=134.2", "sr": "=163.41", "hr": "=163.42",
    "sl": "=163.6", "fi": "=511.111", "hu": "=511.141", "tr": "=512.161",
}  # fmt: skip

NEUTRAL = frozenset(
    """
    analiza članek diplomski dobrodošel domov informacija magistrski metoda model namen odnos piškotek podatek področje
    pomen pravi primer primerjava prispevek proces program raziskati raziskava raziskovati razvoj rezultat sistem
    spleten statističen statistično stran študija uporaba uporabnik vloga vpliv vprašalnik vsebina vzorec značilnost
    analysis approach aspect based case cookie effect evaluation factor home method page paper proceeding report
    result review role seminar site study symposium use website welcome
    """.split()  # noqa: SIM905 - as a list it would take sixty lines
)
"""Stop lemmas, common to any paper or site. Alone they are no evidence, even if they resemble a class's words."""


@cache
def outline() -> tuple[SchemeEntry, ...]:
    paths = sorted((path for path in files(__name__).iterdir() if path.name.endswith(".txt")), key=str)
    return tuple(_entry(block) for path in paths for block in path.read_text(encoding="utf-8").split("\n\n"))


def _entry(block: str) -> SchemeEntry:
    heading, *lines = block.strip().splitlines()
    notation, slovene, english = heading.split(" | ")
    words = {line[:2]: [word.replace("_", " ") for word in line[3:].split()] for line in lines}
    return SchemeEntry(notation, {"sl": slovene, "en": english}, words=words)
