"""Whether an address at the end of a line goes on in the next, judged by the characters on both sides of the break.

Each sign adds to the odds, which are logarithmic: positive speaks for going on. The weights were set on made-up papers.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice, product

from ingest.text.lemmagen import function_words
from ingest.text.words import fold
from perma.papers.mentions import DOI_RESOLVER, address_end, address_start, is_whole_host, trimmed

SURE = 3.5
"""From these odds on, the shorter reading is not worth trying."""
LANGUAGES = ("sl", "en", "de")
EXTENSION = r"(s?html?|php|aspx?|jsp|cfm|pdf|docx?|odt|xlsx?|pptx?|csv|txt|xml|json|zip|jpe?g|png|px)"
CITING_WORD = re.compile(
    r"(dostop|pridobljen|obiskan|ogled|citiran|zadnj|objavljen|prevzet|preverjen|accessed|retrieved|visited|viewed|"
    r"cited|archived|available|updated|abgerufen|zugriff|zuletzt|pristup|consult)\w*|last|glej|see|str|pp?|para|ibid|doi|isbn|"
    r"issn|url|tudi|also|online|npr|itd"
)
DATE = re.compile(
    r"\d\d?\. ?\d\d?\. ?\d{4}|\d\d?\.? [^\W\d]{3,}\.? \d{4}|\d{4}-\d\d-\d\d\W*( |$)|\d\d?/\d\d?/\d{4}\W*( |$)"
)
LABEL = re.compile(r"\d{1,3}[.)]? (?!(?i:dostop|pridob|access|retriev))([^\W\d_a-zčšž]|[„“»\"]|https?:|www\.)")
"""The number of the next reference, note or heading."""
AUTHOR = re.compile(r"((van|von|de|der|del|di|la) ){0,2}([^\W\d_]+, [A-ZČŠŽ]\.|\S{1,30}[^.,\s] \(\d{4}[a-z]?\)[.:,])")
"""The beginning of a reference."""


class Vocabulary:
    """The words of a paper's prose."""

    def __init__(self, words: Iterable[str]) -> None:
        self._counts = Counter(fold(bare) for word in words if (bare := word.strip(".,;:!?()")).isalpha())

    def uses(self, word: str, *, times: int = 1) -> bool:
        return self._counts[fold(word)] >= times

    def knows(self, word: str) -> bool:
        """Tell whether the paper or a dictionary has a word, which an address spells without its carons."""
        from simplemma import is_known

        letters = ({"c": "cč", "s": "sš", "z": "zž"}.get(letter, letter) for letter in word.lower())
        spellings = ("".join(spelling) for spelling in islice(product(*letters), 64))
        return self.uses(word) or is_known(word, lang="en") or any(is_known(form, lang="sl") for form in spellings)


def open_address(word: str) -> str:
    """Return the address that runs to the very end of a word, with any punctuation after it, or ""."""
    position = 0
    while start := address_start(word, position):
        position = address_end(word, start)
        if position == len(word):
            spelt = word[start.start() :]
            return "" if spelt.count(")") > spelt.count("(") or spelt.count("]") > spelt.count("[") else spelt
    return ""


def wording_odds(head: str, following: Sequence[str], vocabulary: Vocabulary) -> float:
    """Return the odds that the address `head` goes on with the first of the next line's words."""
    start = address_start(following[0])
    if start and re.fullmatch(r"(?i)(url:)?[^\w/=:]*", following[0][: start.start()]) and following[0][0] not in ".-":
        return _odds_of_nested_address(head, start)
    odds = _odds_of_head(head, following[0]) + _odds_of_tail(head, following, vocabulary)
    return odds - 7 * bool(AUTHOR.match(" ".join(following[:6])))


def _odds_of_nested_address(head: str, start: re.Match[str]) -> float:
    """Judge a next line that could be an address of its own."""
    if start.start():
        return -20
    if head.endswith("://") or DOI_RESOLVER.fullmatch(head) or re.search(r"/\d{8,14}\w{0,3}/$|[?&]\w+=$", head):
        return 12
    if start["web"] or start["doi"]:
        return -20
    if _lacks_host(head) or head.endswith(("-", "_")):
        return 8
    if "/" not in head.partition("://")[2] and not head.endswith("/"):
        return 3
    return 3 if start["doi"] is not None and head.endswith("/") else -2


def _lacks_host(head: str) -> bool:
    rest = head.rpartition("://")[2]
    return not re.search(r"[/?#]|:\d", rest) and not is_whole_host(rest.rstrip(".,;:!").lower())


def _odds_of_head(head: str, tail: str) -> float:
    """Judge whether an address can end so."""
    if _lacks_host(head) or re.search(r"(?i)(doi\.org/(10?\.?\d*)?|\b10\.\d{4,9}/)$", head):
        return 8
    if re.search(r"[-_&%#+~(\[@]$|%[0-9A-Fa-f]$|%[C-Fc-f][0-9A-Fa-f]$|[?&]\w+$|=$", head):
        return 4 if head[-1].isalnum() and "%" not in head[-3:] else 6
    if head.count("(") > head.count(")") and ")" in tail:
        return 4
    if re.search(rf"(?i)\.{EXTENSION}$", head + trimmed(tail)) and len(trimmed(tail)) <= 4:
        return 7
    if re.search(rf"(?i)\.{EXTENSION}[.,;]?$", head):
        return -4
    return {".": -1.0, ",": -2.0, ";": -2.0, ":": -1.0, ")": -1.0, "?": 1.0}.get(head[-1], 0)


def _odds_of_tail(head: str, following: Sequence[str], vocabulary: Vocabulary) -> float:
    """Judge whether a line's first word is more like the rest of an address or like prose."""
    tail, line = trimmed(following[0]).rstrip(">"), " ".join(following[:4])
    if not tail:
        return 3 if following == ["?"] else -3
    if tail == "/" or re.match(r"[-/._?#&%=,;:+~@)]+[\w%]|[-_]\S", tail):
        return 9
    if not tail[0].isalnum():
        if CITING_WORD.fullmatch(tail[1:].lower()) or DATE.match(line, 1):
            return -12
        return 3 if re.match(r"\(\w+\)[\w-]", tail) else -1 if head.endswith("_") else -7
    parts = re.split(r"[-/]", tail)
    if DATE.match(line) or re.fullmatch(r"\d{1,3}\.[A-ZČŠŽ][^\W\d_A-Z]+", tail):
        return -3
    if re.search(rf"\w[=_#?]\w|\w&\w+=|%[0-9A-F]{{2}}|\w\.{EXTENSION}$|\w[/=]$", tail) or following[0].count(">"):
        return 7
    if all(part.isalpha() for part in parts) and len(parts) < 3:
        return _odds_of_word(head, parts, following, vocabulary)
    if re.fullmatch(r"\d+(\.\d+)*", tail):
        if LABEL.match(line):
            return -2.5
        return 2 + 2 * _ends_reference(following)
    if re.fullmatch(r"(\w{1,2}\.)+\w{1,2}|\w+['’]\w+", tail) and not re.search(r"\d", tail):
        return -3  # d.o.o., O'Brien
    if tail[0].isupper() and not re.search(r"[a-z]\d|\d[a-z]", tail):
        return 1 + 2 * _ends_reference(following) + 2 * (len(parts) > 3)  # ZKnj-1 or U-I-25/95 may begin a reference.
    return 5


def _odds_of_word(head: str, parts: list[str], following: Sequence[str], vocabulary: Vocabulary) -> float:
    word, ends = parts[0], _ends_reference(following)
    if CITING_WORD.fullmatch(word.lower()) and len(parts) == 1 and not following[0].endswith("/"):
        is_noted = len(following) > 1 and (following[1][0] in "([" or following[0].endswith(","))
        return 0 if is_noted else -7
    if head.endswith((",", ";", ").")):
        return -6
    if all(any(part.lower() in function_words(language) for language in LANGUAGES) for part in parts):
        return 1 if ends and word.islower() else -4.5
    odds = -3.0 * (head.isascii() and not word.isascii())
    if word[0].isupper():
        if re.search(r"[a-z][A-Z]|[A-Z]{2}[a-z]", word) and not word.startswith(("Mc", "Mac")):
            return odds + 1 + 2 * ends
        return odds - 4 + 3 * ends + 3 * head.endswith("/wiki/") - 2 * head.endswith(".")
    odds += 3.5 if len(parts) > 1 or not word.islower() else -1 if vocabulary.uses(word, times=2) else 1
    return odds + 2.5 * ends + 2.5 * head.endswith(".")


def _ends_reference(following: Sequence[str]) -> bool:
    """Tell whether a line's first word is followed by nothing, or by a note such as the day of access."""
    if len(following) == 1:
        return True
    if following[1][0] in "([":
        return not re.match(r".(\d{4}[a-z]?[),]|n\.|b\.|ur\.|eds?\.)", following[1])  # Or it is an author, with a year.
    return bool(CITING_WORD.fullmatch(following[1].lower().strip(".,:")) or DATE.match(" ".join(following[1:5])))


def hyphen_readings(head: str, tail: str, vocabulary: Vocabulary) -> list[str]:
    """Return what the hyphen that ends `head` may be in a hyphenated paper: itself or nothing, likelier first."""
    before, after = re.search(r"([^\W\d_]{2,})-$", head), re.match(r"[^\W\d_A-Z]{2,}", tail)
    if not before or not after:
        return ["-"] if head[-2:-1].isalnum() else ["", "-"]
    if vocabulary.knows(before[1] + after[0]):
        return ["", "-"]
    are_words = all(vocabulary.knows(part) for part in (before[1], after[0]))
    return ["-", ""] if are_words else ["", "-"]
