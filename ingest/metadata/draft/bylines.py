"""A page's creators: declared authors weighed against the byline."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from stringzilla import contains

from ingest.metadata.dates import find_dates
from ingest.metadata.draft.declared_values import Tags
from ingest.metadata.draft.given_names import GIVEN_NAMES
from ingest.metadata.draft.personal_names import BY, is_personal, is_surely_personal, names_in
from ingest.metadata.draft.site_names import SiteNames
from ingest.metadata.draft.visible_text import VisibleText
from ingest.metadata.markup import Node, present
from ingest.metadata.statements import Element, Source, Statement
from ingest.metadata.strings import squashed, strip_markup, words_of
from ingest.text.pages import ParsedPage

MAX_CREATORS = 30
WEIGHTS = {Source.DUBLIN_CORE: 12, Source.CITATION: 12, Source.JSON_LD: 8, Source.META: 4}
MARKUP_WEIGHT = 7
BYLINE = {
    "uthor": '[rel~=author],[class*=author i],[id*=author],[data-testid*=author i],a[href*="/author/"]',
    "yline": "[class*=byline i]",
    "submitted": "[class~=submitted]",
}
AUTOR = {"utor": '[class*=autor i],a[href*="/autor/"],a[href*="/autoren/"],a[href*="/autore/"],a[href*="/autores/"]'}
BYLINE_BY_LANGUAGE = {
    "sl": {"vtor": '[class*=avtor i],a[href*="/avtor/"],a[href*="/avtorji/"]'},
    "fr": {"auteur": '[class*=auteur],a[href*="/auteur/"]'},
    "en": {"writer": "[class*=writer]", "posted-by": "[class*=posted-by]"},
}
NAME = '[rel~=author],.fn,[class*=name i],a[href*="/aut"]'
ELSEWHERE = re.compile(
    r"comment|koment|kommentar|related|teaser|recommend|widget(?!-post-info|-wrap|-container)|(?<![a-z][-_])sidebar|caption|credit|photo|foto|copyright|quote|reply"
    r"|avtorsk|testimonial|authori[tz]|autori[tzs]|menu|popular|avatar",
    re.IGNORECASE,
)
BYLINE_WORDING = re.compile(rf"(?:^|[|•·–,/-] |\d )(?:{BY})(?:(?<=[:：])|[\s:])\s*", re.IGNORECASE | re.MULTILINE)
SHORT_LINE = re.compile(
    r"\n(?=[^\n]{2,150}+\n)(?=[^\n]*?(?:[bB]y|BY|[vV]on|VON|[pP][ao]r|oor|:|iše|rzez| d[aei] | a[vf] ))[^\n]++"
)
MORE = re.compile(r"\s*(?:,|and|und|&|et|in|y|e)\s*\n([^\n]{3,50})\n")
SIGNED = re.compile(
    r"\n(?:Autor(?:in|en)?|Authors?|Avtor(?:ica)?|Text|Besedilo|Verfasser(?:in)?|Written by|Geschrieben von"
    r"|Posted by|Eingestellt von|Gepostet von|Veröffentlicht von|Verfasst von|Escrito por|Publicado por|Publié par)"
    r"(?: ?:\s*| ?\n|(?<=by|on|or|ar) )"
)
IN_SCRIPT = re.compile(r"""uthors?(?:_?[nN]ames?)?["']\s?:\s?\[?["']([^"'\\<>]{3,80})["']""")
AGENCY = re.compile(r"\b(?:dpa|afp|apa|sda|sta|epd|kna|reuters|ap|efe|ansa|sid|hina|dts|keystone)\b", re.IGNORECASE)
INITIALS = re.compile(r"(?:\(|Quelle: |Vir: |Source: |\n)(\w{2,8}(?: ?[/,] ?\w{2,8}){0,4})[)\n]")


@dataclass(frozen=True, slots=True)
class Credit:
    """The names that one place on the page gives as authors, with that place's weight."""

    weight: float
    names: list[str]
    source: Source
    of_person: bool = False
    """The page says that these are people, so that a blog may bear its author's name."""


def declared_credits(creators: Sequence[Statement], tags: Tags, language: str) -> Iterator[Credit]:
    for source, group in groupby(creators, key=lambda statement: statement.source):
        statements = list(group)
        inverted = source in (Source.DUBLIN_CORE, Source.CITATION)
        names = [name for statement in statements for name in names_in(statement.value, language, inverted=inverted)]
        yield Credit(WEIGHTS.get(source, MARKUP_WEIGHT), names, source, statements[0].scheme == "Person")
    for number in "12":
        if BYLINE_WORDING.match(f"{''.join(tags.get(f'twitter:label{number}', ()))} "):
            yield Credit(5, names_in("".join(tags.get(f"twitter:data{number}", ())[:1]), language), Source.META)


def marked_credits(page: ParsedPage, headline: Node | None, language: str) -> Iterator[Credit]:
    """Read elements whose class or link marks a byline. Those nearer the headline weigh more."""
    selector, body = present(BYLINE | BYLINE_BY_LANGUAGE.get(language[:2], AUTOR), page.html), page.tree.body
    nodes = body.query_selector_all(selector)[:40] if body and selector else []
    taken: list[Node] = []
    seen: set[str] = set()
    for place, node in enumerate(nodes):
        if node.tag in ("body", "article", "main", "img", "input") or any(outer.contains(node) for outer in taken):
            continue
        if (headline and node.contains(headline)) or _is_elsewhere(node, headline):
            continue
        if (names := _names_within(node, language)) and names[0] not in seen:
            taken.append(node)
            seen.add(names[0])
            around = _ancestors(headline)
            level = next((at for at, ancestor in enumerate(around) if ancestor.contains(node)), 6)
            far = bool(around) and level < len(around) and around[level].tag in ("body", "html")
            sibling = node
            for _ in range(MAX_CREATORS):
                sibling = sibling.next_element_sibling
                if not sibling or len(names) >= 6 or (sibling.class_name, sibling.tag) != (node.class_name, node.tag):
                    break
                names += _names_within(sibling, language)
            yield Credit(6 - min(level, 6) * 0.4 - far - place / 20, names, Source.TEXT, of_person=True)
        if len(taken) == 4:
            return


def _ancestors(node: Node | None) -> list[Node]:
    found = [node] if node else []
    while found and len(found) < 12 and (parent := found[-1].parent_element):
        found.append(parent)
    return found


def _is_elsewhere(node: Node, headline: Node | None) -> bool:
    """Tell whether a node is in a comment, a caption, a menu or another page's teaser."""
    for _ in range(7):
        if node is None or node.tag == "body" or (headline and node.contains(headline)):
            return False
        if node.tag in ("nav", "figcaption", "blockquote", "form") or ELSEWHERE.search(f"{node.class_name} {node.id}"):
            return True
        node = node.parent_element
    return False


def _names_within(node: Node, language: str) -> list[str]:
    inner = [child for child in node.query_selector_all(NAME)[:8] if not child.query_selector(NAME)]
    if names := [name for child in inner for name in names_in(child.text, language)]:
        return [" ".join(names)] if len(names) == 2 and "first" in f"{inner[0].class_name}".lower() else names
    lines = [line for line in map(strip_markup, re.split(r"<[^>]*>", node.inner_html[:5000])) if line]
    whole = " ".join(lines)
    if opening := BYLINE_WORDING.search("\n".join(lines[:8]) + "\n"):
        return _names_after(opening, language)
    names = next(filter(None, (names_in(line, language) for line in lines[:3] if len(line) < 100)), [])
    return [name for name in names if is_personal(name) or (len(whole) < 80 and _is_handle(name))]


def _is_handle(name: str) -> bool:
    """Tell a user name or a desk's name from the words of a sentence."""
    words = name.split()
    return len(words) <= 4 and sum(map(str.islower, words)) <= 1


def _names_after(opening: re.Match[str], language: str) -> list[str]:
    text, start = opening.string, opening.end()
    end = text.find("\n", start)
    line = text[start:end].strip()
    names = names_in(line, language) if len(line) < 120 else []
    while names and (more := MORE.match(text, end)) and is_personal(more[1].strip()):
        names += names_in(more[1], language)
        end = more.end() - 1
    return names


def worded_credits(visible: VisibleText, language: str) -> Iterator[Credit]:
    """Find a byline by its wording, such as “By …”, near the headline."""
    text = visible.text
    for opening in _openings(visible):
        if re.search(r"(?i)(photos?|fotos?|image|bild|powered|design|illustration)\W*$", text[: opening.start()][-20:]):
            continue
        found = _names_after(opening, language)
        alone = text[opening.end() - 1] == "\n" or ":" in opening[0] or len(found) == 1
        if names := [name for name in found if is_personal(name) or (alone and len(name.split()) < 3)]:
            yield Credit(6 - abs(opening.start() - visible.top) / 600, names, Source.TEXT, of_person=True)
            return
    yield from _beside_dateline(visible, language)


def _openings(visible: VisibleText) -> Iterator[re.Match[str]]:
    start = max(0, visible.top - 150)
    for line in SHORT_LINE.finditer(visible.text, start, visible.top + 900):
        if opening := BYLINE_WORDING.search(visible.text, line.start() + 1, line.end() + 1):
            yield opening


def closing_credits(page: ParsedPage, language: str) -> Iterator[Credit]:
    """Find “Author: …” anywhere, a signature under the text, or a news agency's mark at either end."""
    content, main = page.content, page.content.main.text
    if signed := SIGNED.search(f"\n{main}\n{content.rest.text}\n"):
        yield Credit(3, list(filter(is_personal, _names_after(signed, language)[:1])), Source.TEXT, of_person=True)
    last = main[main.rfind("\n") + 1 :].strip("() ")
    if len(main) > 500 and len(last) < 60 and is_surely_personal(last.partition(",")[0]):
        markup_before = page.html.rpartition(last)[0][-200:]
        if not ELSEWHERE.search(markup_before):
            yield Credit(0.3, names_in(last, language), Source.TEXT, of_person=True)
    marks = INITIALS.findall(f"{main[:500]} \n{main[-400:]}\n")
    yield from [Credit(1, [mark], Source.TEXT) for mark in marks if AGENCY.search(mark)][:1]


def _beside_dateline(visible: VisibleText, language: str) -> Iterator[Credit]:
    """Find a name that stands alone next to the date, or right under the headline."""
    near = visible.text[max(0, visible.top - 150) : visible.top + 700]
    if dated := next(find_dates(near, language), None):
        near = f"{near[max(0, dated.start - 70) : dated.start]}\n{near[dated.end : dated.end + 90]}"
    else:
        near = visible.text[visible.top : visible.top + 60]
    for part in re.split(r"[\n|•·]| [-–/] ", near)[1:-1]:
        name = part.strip(" ,").partition(",")[0]
        if len(name) > 6 and name not in visible.title and is_surely_personal(name):
            yield Credit(0.5, names_in(part, language), Source.TEXT, of_person=True)
            return


def owner_credits(html: str, title_tag: str, site: SiteNames, language: str) -> Iterator[Credit]:
    """Find an author in the page's script data, or the owner of a personal site."""
    if contains(html, "uthor") and (scripted := IN_SCRIPT.search(html)):
        yield Credit(1.5, list(filter(is_personal, names_in(scripted[1], language))), Source.META)
    for given, family in pairwise(re.findall(r"\w+", title_tag)):
        if given.lower() in GIVEN_NAMES and squashed(given + family) in site.labels:
            yield Credit(0, [f"{given} {family}"], Source.TEXT, of_person=True)


def choose_creators(
    declared: Sequence[Credit], shown: Callable[[], Sequence[Credit]], site: SiteNames
) -> Iterator[Statement]:
    """Yield the best credit's names. The visible text is read only if the markup is not conclusive."""
    credits = _without_site(declared, site)
    if not any(_strength(credit, []) >= MARKUP_WEIGHT + 2 for credit in credits):
        credits += _without_site(shown(), site)
    if credits:
        best = max(credits, key=lambda credit: _strength(credit, credits))
        yield from (Statement(Element.CREATOR, name, best.source) for name in best.names[:MAX_CREATORS])


def _without_site(credits: Sequence[Credit], site: SiteNames) -> list[Credit]:
    kept = []
    for credit in credits:
        first = credit.names[0] if credit.names else ""
        if credit.source is Source.META and site.is_name(first) and not is_surely_personal(first):
            continue
        names = [
            name for name in credit.names if not site.is_name(name) or (credit.of_person and is_surely_personal(name))
        ]
        weight = credit.weight - (3 if names and site.resembles(names[0]) else 0)
        kept += [Credit(weight, list(dict.fromkeys(names)), credit.source)] if names else []
    return kept


def _strength(credit: Credit, credits: Sequence[Credit]) -> float:
    name = credit.names[0]
    words = words_of(name)
    agreeing = sum(other is not credit and words_of(other.names[0]) == words for other in credits)
    return credit.weight + 1.5 * is_personal(name) + is_surely_personal(name) + min(agreeing, 2) * 1.25
