"""A page's title. Declared titles are often cut or dressed for search engines, so they serve to find the headline."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ingest.metadata.draft.site_names import SiteNames
from ingest.metadata.markup import Node, Tree
from ingest.metadata.statements import Element, Source, Statement
from ingest.metadata.strings import is_placeholder, strip_markup, tidy, words_of
from ingest.text.nodes import matching

MAX_TITLE = 300
MAX_HEADINGS = 40
SEPARATOR = re.compile(r"(\s*[|｜¦ǀ]+\s*|\s(?:[-–—‒―·•»«›‹<>~/\\*_:]{1,3}|::)\s|::|(?<=[^\x00-\u2e7f])[-_—]+)")
FRONT_PAGE = re.compile(
    r"home( ?page)?|domov|domača stran|prva stran|naslovnica|vstopna stran|start(seite)?|index|accueil|inicio"
    r"|blog archiv?e?|(dobrodošli|welcome|willkommen)!?",
    re.IGNORECASE,
)
PAGE_FRAME = (
    "nav,footer,aside,form[role=search],dialog,[role=navigation],[role=dialog],[role=banner],[aria-hidden=true]"
)
NOT_A_HEADLINE = re.compile(
    r"logo|site-?(title|name)|blog-?(title|name)|brand|sr-only|screen-reader|visually-?hidden|invisible|aural|widget"
)
HEADLINE_CLASS = re.compile(r"(entry|post|article|page|news|story|content|single)[-_]*(title|head)|headline|naslov")
MENU_WORDS = re.compile(r"navigation|navigacija|\bmen[uüi]\b|cookie|piškotk|newsletter|sidebar|suche$|search$", re.I)
HEADINGS = {"h1": 0.75, "h2,h3": 0.55, "h4,[class*=title],[class*=headline],[itemprop=headline]": 0}
"""Where to look, in turn, and the score at which to look no further."""
FIRST_CONTENT_HEADING = "article h2,main h2,#content h2,.entry-title,.post-title,.contentheading"
ROOT_LINK = re.compile(r"(https?://[^/]+)?/?(index\.\w+|\w\w/)?")
LINE_BREAK = re.compile(r"<[^>]*>")
HIDDEN_PARTS = "script,style,svg,button,.sr-only,.visually-hidden,.visuallyhidden,.screen-reader-text,.headerlink"


@dataclass(frozen=True, slots=True)
class Headline:
    node: Node
    text: str
    agreement: float
    """How well the heading matches the declared titles, from 0 to 1."""


def find_headline(tree: Tree, titles: Sequence[str], site: SiteNames, lead: str, *, is_front: bool) -> Headline | None:
    """Find the heading that is the page's headline."""
    if tree.body is None:
        return None
    bare = [without_site(title, site) for title in dict.fromkeys(titles)]
    wholes = [words_of(title) for title in bare if title and not site.is_name(title)]
    parts = {words_of(part) for title in bare for part in SEPARATOR.split(title)[::2] if not site.resembles(part)}
    vocabulary = {word for whole in wholes for word in whole}
    best, best_score = None, 0.0
    for selector, enough in HEADINGS.items():
        for place, node in enumerate(tree.body.query_selector_all(selector)[:MAX_HEADINGS]):
            raw = node.text
            words = words_of(raw) if len(raw) < 10 * MAX_TITLE else ()
            if not words or len(words) > 50 or (selector != "h1" and vocabulary.isdisjoint(words)):
                continue
            agreement = _agreement(words, wholes, parts)
            if agreement < 0.6 and selector != "h1":
                continue
            text = _text_of(node) if node.first_element_child else tidy(raw)
            agreement = max(agreement, _agreement(words_of(text), wholes, parts))
            score = agreement + _position_score(node, text, site) + 0.05 * (text in lead) - place / 1000
            if score > best_score and text:
                best, best_score = Headline(node, text[:MAX_TITLE], agreement), score
        if best_score >= enough:
            break
    if is_front and any(bare) and not wholes:
        return None
    if not (wholes or best) and (node := next(matching(tree.body, FIRST_CONTENT_HEADING), None)):
        return Headline(node, _text_of(node)[:MAX_TITLE], 0)
    return best


def _agreement(words: tuple[str, ...], wholes: Sequence[tuple[str, ...]], parts: set[tuple[str, ...]]) -> float:
    if words in wholes:
        return 1
    own = set(words)
    overlap = max((2 * len(own.intersection(whole)) / (len(own) + len(set(whole)) or 1) for whole in wholes), default=0)
    return max(0.9 * overlap, 0.6 + 0.4 * overlap if words in parts else 0)


def _position_score(node: Node, text: str, site: SiteNames) -> float:
    """Score a heading by its tag, classes and place, apart from its agreement with the titles."""
    own = f"{node.getattr('class')} {node.getattr('id')}".lower()
    parent = node.parent_element
    around = f"{own} {parent.getattr('class')} {parent.getattr('id')}".lower()
    link = node.query_selector("a[href]") or node.closest("a[href]")
    if site.is_name(text) or (link and link.getattr("href") and ROOT_LINK.fullmatch(link.getattr("href"))):
        return -1
    score = 0.4 if node.tag == "h1" else 0.0
    score += 0.1 if HEADLINE_CLASS.search(own) else 0
    score -= 0.45 if NOT_A_HEADLINE.search(around) or node.closest(PAGE_FRAME) else 0
    return score - (0.4 if len(text) < 40 and (MENU_WORDS.search(text) or site.resembles(text)) else 0)


def _text_of(node: Node) -> str:
    node = node.clone_node(True)
    for hidden in node.query_selector_all(HIDDEN_PARTS)[:20]:
        hidden.remove()
    # Lines of a heading are parted by elements alone, with no space between them.
    spaced = re.sub(r"</?(?:br|div|p|small)\b[^>]*>|(?<=\w\w)</span>(?=<|[A-ZČŠŽÄÖÜ])", " ", node.inner_html)
    return strip_markup(LINE_BREAK.sub("", spaced))


@lru_cache(maxsize=16)
def without_site(title: str, site: SiteNames) -> str:
    """Strip the site's name from a title, with the sections and mottoes that follow that name."""
    pieces = SEPARATOR.split(title)
    named = [at for at in range(0, len(pieces), 2) if _names_site(pieces[at], site, first=at == 0)]
    while named and named[0] == 0 and len(pieces) > 1:
        pieces, named = pieces[2:], [at - 2 for at in named[1:]]
    title = "".join(pieces[: named[0] - 1] if named and named[0] else pieces)
    before, colon, after = title.partition(": ")
    if colon and site.is_name(before):
        return after
    before, colon, after = title.rpartition(": ")
    return before if colon and site.resembles(after) else title


def _names_site(part: str, site: SiteNames, *, first: bool) -> bool:
    # Most sites put their name last, so a first part must be that name exactly.
    return (site.is_name(part) if first else site.resembles(part)) or bool(FRONT_PAGE.fullmatch(part))


def choose_title(
    titles: Sequence[Statement], headline: Headline | None, site: SiteNames, lead: str
) -> Iterator[Statement]:
    """Choose the title. `titles` are the declared ones by trust, `<title>` last; `lead` opens the main text."""
    usable = [title for title in titles if not is_placeholder(title.value)]
    bare = [Statement(Element.TITLE, without_site(title.value, site), title.source) for title in usable]
    own = [title for title in bare if not site.is_name(title.value) and not FRONT_PAGE.fullmatch(title.value)]
    if own and own[0].source in (Source.DUBLIN_CORE, Source.CITATION) and not (headline and headline.agreement >= 0.6):
        yield own[0]
    elif headline and not is_placeholder(headline.text) and _is_better(headline, own, lead, has_other=bool(bare)):
        yield _as_declared(headline, own)
    elif own:
        main = _main_part(own[0].value, is_title_tag=own[0].value == titles[-1].value)
        yield Statement(Element.TITLE, main[:MAX_TITLE], own[0].source)
    else:
        # Only the site's name is left, as on a front page, where it is the title.
        yield from [title for title in bare if not FRONT_PAGE.fullmatch(title.value)][:1] or bare[:1]


def _is_better(headline: Headline, own: Sequence[Statement], lead: str, *, has_other: bool) -> bool:
    if not has_other or headline.agreement >= 0.6:
        return True
    words = words_of(headline.text)
    shared = set(words).intersection(word for title in own for word in words_of(title.value))
    if len(shared) >= 2 and len(words) >= 3:
        return True
    # A `<title>` that is borne out by nothing is often the same on every page of the site.
    return all(title.source is Source.META for title in own) and (len(words) >= 3 or headline.text in lead)


def _as_declared(headline: Headline, own: Sequence[Statement]) -> Statement:
    """Return the headline, less any kicker that the declared titles omit, credited to its best source."""
    words = words_of(headline.text)
    if same := next((title for title in own if words_of(title.value) == words), None):
        return same
    if headline.node.first_element_child:
        runs = [words_of(strip_markup(run)) for run in LINE_BREAK.split(headline.node.inner_html)[:30]]
        lines = {*runs, *(sum(runs[at:], ()) for at in range(len(runs)))}
        if line := next((title for title in own if words_of(title.value) in lines), None):
            return line
    return Statement(Element.TITLE, headline.text, Source.TEXT)


def _main_part(title: str, is_title_tag: bool) -> str:
    """Drop the parts that a bar sets apart and, in an unstripped `<title>`, a short part after a dash."""
    pieces = SEPARATOR.split(title)
    if is_title_tag and len(pieces) > 1 and len(words_of(pieces[-1])) <= min(5, len(words_of("".join(pieces[:-2])))):
        title = "".join(pieces[:-2])
    parts = [part for part in re.split(r"\s*[|｜]\s*|\s(?:»|›|::|•|·)\s", title) if part] or [title]
    return parts[0] if len(words_of(parts[0])) >= 4 else max(parts, key=len)
