"""Detection of parked and placeholder pages by their wording. The lists are model-written."""

import re

from ingest.text.analysis import fold

BROKERS = {
    "afternic.com", "atom.com", "bodis.com", "brandbucket.com", "buydomains.com", "dan.com", "domainmarket.com",
    "hugedomains.com", "parkingcrew.net", "sav.com", "sedo.com", "sedo.de", "sedoparking.com", "undeveloped.com",
}  # fmt: skip

# The patterns are matched against folded words with single spaces, where GAP may be a domain's name.
GAP = r"(?:\w+ ){0,5}?"
DEFAULT_SERVER_TITLE = re.compile(
    r"welcome to (nginx|centos|openresty)|apache2? (\w+ )?default page|test page for the (apache|nginx|http)"
    r"|(\w+ )?http server test page|iis ?[0-9]*( windows( server)?)?$|domain default page|web server s default page"
    r"|default (web ?site )?page$|caddy works|index of$"
)
ABOUT_THE_DOMAIN = re.compile(
    r"\b("
    rf"domain {GAP}(is|may be) (available )?for sale|domain (name )?for sale|buy this domain|domain {GAP}is parked"
    rf"|parked (free|domain)|domain parking|(web ?)?page is parked|domain {GAP}has (expired|(just )?been registered)"
    r"|this domain (name )?(is|was) (already |recently )?(registered|reserved)|account has been suspended"
    r"|future home of|no website (is )?(configured|installed)|default web ?(site )?page"
    rf"|domena {GAP}(naprodaj|na prodaj|parkirana|zakupljena|rezervirana|potekla)"
    rf"|domena {GAP}je (ze |uspesno )?registrirana"
    r"|(parkirana|zakupljena|rezervirana|registrirana) domena|(kupite|kupi|odkupite) (to )?domeno|domena se prodaja"
    r"|gostovanje (je )?(\w+ )?(vzpostavljeno|aktivirano|onemogoceno|poteklo)"
    rf"|domena? {GAP}(na prodaju|parkiran)|domain {GAP}(steht )?zum verkauf|domain (kaufen|erwerben)"
    rf"|domain {GAP}(geparkt|registriert|reserviert)|hier entsteht|dominio {GAP}(in vendita|parcheggiato|registrato)"
    rf"|domain {GAP}elado|elado domain|alan adi {GAP}satilik(tir)?|satilik (alan adi|domain)"
    r")\b"
)
UNFINISHED = re.compile(
    r"\b(under construction|coming soon|launching soon|^it works|v (izdelavi|pripravi|izgradnji|gradnji)"
    r"|(prihaja|prihajamo) kmalu|kmalu (na spletu|na voljo|tukaj)|u (izradi|pripremi)|im aufbau"
    r"|in costruzione|fejlesztes alatt|yapim asamasinda)\b"
)
WORDS_OF_A_SALE_PAGE = 200
WORDS_UNDER_A_TELLING_TITLE = 80
WORDS_OF_A_NOTICE = 35


def placeholder_wording(title: str, text: str) -> str:
    """Return the words that show a home page to be a placeholder, if any. A longer page needs clearer evidence."""
    heading, words = _words(title), _words(text)
    if DEFAULT_SERVER_TITLE.match(" ".join(map(fold, heading))):
        return title[:100]
    tests = (
        (ABOUT_THE_DOMAIN, [*heading, *words], WORDS_OF_A_SALE_PAGE),
        (UNFINISHED, heading, WORDS_UNDER_A_TELLING_TITLE),
        (UNFINISHED, words, WORDS_OF_A_NOTICE),
    )
    for pattern, searched, max_words in tests:
        if len(words) <= max_words and (found := pattern.search(" ".join(map(fold, searched)))):
            first = found.string.count(" ", 0, found.start())
            return " ".join(searched[first : first + found[0].count(" ") + 1])[:100]
    return ""


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text[:20_000].lower())
