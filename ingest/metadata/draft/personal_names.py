"""People's names, cut out of the bylines that they stand in. The lists of words are model-written."""

import re

from ingest.metadata.dates import find_dates
from ingest.metadata.draft.given_names import GIVEN_NAMES
from ingest.metadata.strings import is_placeholder, strip_markup

MAX_BYLINE = 300
_DONE = (
    "written|posted|published|story|words|text|texte|reporting|reported|article|submitted|created|geschrieben|verfasst"
    "|veröffentlicht|erstellt|gepostet|eingestellt|(?:ein )?(?:gast)?(?:beitrag|artikel|kommentar|bericht|interview)"
    "|(?:eine )?(?:kolumne|analyse|reportage|rezension|pressemitteilung|glosse)|rezept|recipe|review|opinion"
    "|écrit|publié|rédigé|propos recueillis|escrito|publicado"
    "|scritto|pubblicato|a cura|geschreven|napisane|skrevet|skrivet"
)
_LABEL = (
    r"aut(?:h?ors?|or(?:in|en|innen|\*in|:in|/in|\(en\)|ka|ica|a|es|e|ice)|eure?s?|rice)|avtor(?:ica|ji|ja|ici)?"
    r"|text[eo]?|tekst|besedilo|piše|napisala?|pripravila?|zapisala?|objavila?|verfasser(?:in)?|redakteur(?:in)?"
    r"|reporter|writer|szerző|írta|yazar|автор|作者|记者|文|著者"
)
BY = (
    rf"(?:(?:{_DONE})\s)?(?:by|von|par|por|door|przez)|(?:{_DONE})\s(?:da|di|av|af|de)"
    rf"|(?:{_LABEL}|interview|redaktion)\s?[:：]|piše"
)
"""The words that open a byline."""
OPENING = re.compile(rf"^\W*(?:(?:{BY})(?:(?<=[:：])|\b)|(?:{_LABEL}|(?-i:di|de|av|af|od|from|From))\s)[\s:]*", re.I)
LABELLED = re.compile(r"^[^\W\d]+ ?[:：]\s?(?!/)")
PICTURE_CREDIT = re.compile(r"\W*(?:photo|foto|image|bild|slik|illustra|ilustra|grafik|video)\w*(?: ?:| by| von)", re.I)
LEAD_IN = re.compile(r"(?:\D{3,30}? (?:von|by|par|de|od)|About|Über|Sobre) (.+)")
INNER_BY = re.compile(r"(?:^|[\d|•·,–/-]\s?|Uhr\s|[ap]m\s)\s?(?:by|von|par|por|door|avtor:|autor:)\s", re.IGNORECASE)
CLOSING = re.compile(
    r"\s[-–—]\s|[|•·»(\[©]|\s(?-i:on|am|le|el|at|um|für|for|vom|pour|para|from|aus|is|ist)\s|\s\d+\s?(?:min|comm|komm)|\d\d?:\d\d"
    r"|\b(?:updated|published|posted|aktualisiert|veröffentlicht|objavljeno|fotos?|photos?|bilder|follow|last)\b"
    r"|\s@|\S+@\S+|https?:|www\.",
    re.IGNORECASE,
)
JOINING = re.compile(
    r"\s?[;，、]\s?|\s(?:and|und|et|&|\+|ter|ve|with|mit|/)\s|(?<=\w{3})\s(?:y|e|i|en)\s(?=\w+\s\w)", re.I
)
ROLE = re.compile(
    r"\b(?:(?:senior|staff|contributing|chief|associate|managing|freier?|political|special)\s)*"
    r"(?:writer|editor|reporter|correspondent|contributor|columnist|journalist(?:in)?|(?:chef)?redakteur(?:in)?"
    r"|korrespondent(?:in)?|novinar(?:ka)?|urednica|urednik|ph\.?d\.?|m\.d\.|ceo|director|manager(?:in)?)(?!\w).*",
    re.IGNORECASE,
)
NOBODY = re.compile(
    r"admin\w{0,9}|webmaster|super user|user|uporabnik|anonym\w*|guest|gast|editor|staff|authors?|autor(?:in|en)?|avtor"
    r"|agencies|owner|default|system|root|by|von|name|profile?|home|kontakt|contact|share|teilen|mehr|more|e-?mail|twitter|facebook"
    r"|(?:about|über|view|alle?|more|mehr|weitere|see|read|zum|zur|the author|o avtorju)\s.*|.*(?:windows|office) user"
    r"|.*\b(?:comments?|kommentare?|wordpress|joomla|typo3|drupal)\b.*",
    re.IGNORECASE,
)
PARTICLES = {"von", "van", "de", "der", "den", "del", "della", "di", "da", "dos", "la", "le", "zu", "el", "al", "bin"}


def names_in(byline: str, language: str, *, inverted: bool = False) -> list[str]:
    """Extract the names from a byline. With `inverted`, a comma is part of a name, as in “Novak, Ana”."""
    text = strip_markup(byline[: 10 * MAX_BYLINE])[:MAX_BYLINE]
    if (inner := INNER_BY.search(text)) and not OPENING.match(text):
        text = text[inner.end() :]
    if PICTURE_CREDIT.match(text):
        return []
    text = LABELLED.sub("", OPENING.sub("", text))
    if (led := LEAD_IN.fullmatch(text)) and not is_surely_personal(text) and is_surely_personal(led[1]):
        text = led[1]
    if dated := next(find_dates(text, language), None):
        text = text[: dated.start] if dated.start else OPENING.sub("", text[dated.end :])
    text = CLOSING.split(f"{text} ", maxsplit=1)[0]
    if language.startswith("sl") and not inverted:
        text = re.sub(r"(\w \w+) in (?=\w+\.? \w+(?: \w+)?\W*$)", r"\1; ", text)
    elif not language.startswith("sl"):
        text = re.split(r"\sin\s", text)[0]
    parts = JOINING.split(text)
    if not inverted:
        parts = [name for part in parts for name in ([part] if re.fullmatch(r"\S+, \S+\s?", part) else part.split(","))]
    names = (ROLE.sub("", part).strip(' ,:;/–—-*"“”„') for part in parts)
    found = [re.sub(r"(?<=\w{4})\.$", "", name) for name in names if _can_be_name(name)]
    # What follows a person's name and is no name is their office, employer or town.
    return list(filter(is_personal, found)) if found and is_personal(found[0]) else found


def _can_be_name(text: str) -> bool:
    return (
        2 <= len(text) <= 100
        and len(text.split()) <= 9
        and sum(map(str.isalpha, text)) > max(1, sum(map(str.isdigit, text)))
        and not re.search("[<>{}=]", text)
        and not NOBODY.fullmatch(text)
        and not is_placeholder(text)
    )


def is_personal(name: str) -> bool:
    """Tell whether a name looks like a person's: two to four capitalised words."""
    words = [word for word in name.split() if word not in PARTICLES and not re.fullmatch(r"\w{1,4}\.", word.lower())]
    shortest = 1 if "." in name and " " in name else 2
    return shortest <= len(words) <= 4 and all(re.fullmatch(r"[^\W\d][\w'’.,-]*", w) and w[0].isupper() for w in words)


def is_surely_personal(name: str) -> bool:
    """Tell whether a name looks like a person's and also begins with a known given name."""
    first = re.match(r"(?:(?:Prof|Dr|Mag|Ing|dr|mag)\. ?)*(\w+)[ -]", name)
    return bool(first and first[1].lower() in GIVEN_NAMES and is_personal(name))
