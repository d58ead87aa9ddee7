"""A page's publication date: declared dates weighed against the dateline and the address."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from itertools import islice

import re2

from ingest.metadata.dates import DateMatch, find_dates, read_date
from ingest.metadata.draft.declared_values import Tags
from ingest.metadata.draft.described_things import Things
from ingest.metadata.draft.visible_text import VisibleText
from ingest.metadata.markup import present
from ingest.metadata.statements import Element, Source, Statement
from ingest.text.content import Content
from ingest.text.nodes import matching
from ingest.text.pages import ParsedPage

Vote = tuple[float, str, Source]
MAX_DATES = 60
FIRST_WEB_DAY = "1991-01-01"
UNSET = ("0001", "1899-12-3", "1900-01-01", "1969-12-31", "1970-01-01", "1999-11-30")
"""What an empty date becomes in common databases and languages."""
WEIGHTS = {Source.DUBLIN_CORE: 10.5, Source.CITATION: 12, Source.META: 5}
MARKUP_WEIGHT = 9
WEAK_VOTE = 4.5
CHANGE_TAGS = (
    "article:modified_time", "og:updated_time", "dcterms.modified", "dc.date.modified", "dc.modified", "last-modified",
    "lastmodified", "lastmod", "modified", "datemodified", "revised",
)  # fmt: skip
DATE_TAG = re.compile(r"(?<!up)(?<!vali)date|publish|created|timestamp")
MARKED = {
    "datePublished": "[itemprop~=datePublished],[property*=datePublished]",
    "dc:date": "[property~='dc:date']",
    "pubdate": "[pubdate]",
    "-date": "[class*=post-date],[class*=entry-date],[class*=article-date],[class*=news-date]",
    "publish": "[class*=publish],[data-published]",
    "postdate": "[class*=postdate]",
    "date-header": "[class*=date-header]",
    "<time": "article time,main time",
}
YEAR = re.compile(r"(?:20|19)\d\d")
DATE_ATTRIBUTES = ("datetime", "content", "title", "data-published", "data-date", "data-timestamp")
PUBLISHED = re.compile(
    r"publi|posted|written|created|released|ver[öo]ffentlich|erstellt|geschrieben|erschienen|verfasst|gepostet|eingestellt"
    r"|\bvom\b|datum|\bdate\b|objav|pubblic|fecha|gepubliceerd|geplaatst|opublikow|dodano|yayın|опублик|发布|公開|投稿|입력"
    r"|mitteilung|meldung|press release|sporočilo"
)
CHANGED = re.compile(
    r"updat|modifi|revis|reviewed|edited|aktualis|aktualiz|ge[äa]ndert|änderung|bearbeitet|\bstand\b|posodob|sprememb"
    r"|spremenj|ažurir|mis à jour|actualiz|atualiz|aggiorn|güncelle|обновл|更新"
)
OF_SOMETHING_ELSE = re.compile(
    r"\b(bis|until|ab|seit|since|do|od|rok|deadline|termin|geboren|born|abgerufen|retrieved|accessed|beginn):? (zum )?$"
)
DATE_CLASS = re.compile(r"(?:class|id|itemprop)=[^=<>]*(?:date|datum|time|publish|posted|meta|byline|created)[^<>]*>")
ENTRY_FOOTER = re.compile(
    r"\s*(?:This (?:entry|post|article|page) was (?:posted|(?:first |originally )?published)"
    r"|Dieser? (?:Beitrag|Eintrag|Artikel|Text) (?:wurde|erschien)|Ta (?:vnos|prispevek) je bil objavljen)"
)
DATELINE_END = re.compile(r"\)?\s?[-–—:.|)]")
IN_ADDRESS = re.compile(
    r"[/_=-]((?:19|20)\d\d)([/_-]?)([01]\d)\2([0-3]\d)(?!\d)|/((?:19|20)\d\d)/(\d\d?|[a-z]{3})/(\d\d?)/"
)
MONTH_IN_ADDRESS = re.compile(r"/((?:19|20)\d\d)[/-]([01]\d)/")
_ASSIGNED = r"""(?:\\?["']|&quot;)?\s?[:=]\s?(?:\\?["']|&quot;)(\d{4}[-/]\d\d[-/]\d\d|\d\d\.\d\d\.\d{4})"""
_PUBLISHED_NAME = "ub(?:lished|lish|lication|Date|date)(?:[_-]?(?:[dD]ate|[aA]t|[tT]ime|[oO]n))?"
IN_SCRIPT = (
    (4.5, re2.compile(f"{_PUBLISHED_NAME}{_ASSIGNED}".encode())),
    (2.6, re2.compile(f"reat(?:ed|ion)(?:_?(?:[dD]ate|[aA]t))?{_ASSIGNED}".encode())),
)
"""RE2 searches a whole page's source five times as fast as `re`."""


def choose_date(votes: Sequence[Vote], url: str) -> Iterator[Statement]:
    """Choose the day with the strongest vote, counting the votes that agree with it."""
    by_day: dict[str, list[Vote]] = defaultdict(list)
    for vote in sorted(votes, key=lambda vote: -vote[0]):
        by_day[vote[1]].append(vote)
    month = MONTH_IN_ADDRESS.search(url)

    def strength(day: str) -> float:
        best, *others = by_day[day]
        agreeing = {source for _, _, source in others} - {best[2]}
        in_month = bool(month and day.startswith(f"{month[1]}-{month[2]}"))
        support = sum(2 if source in (Source.TEXT, Source.ADDRESS) else 0.3 for source in agreeing)
        return best[0] + support + 1.5 * in_month - (4 if len(day) < 10 else 0)

    if by_day:
        day = max(by_day, key=strength)
        yield Statement(Element.DATE, day, by_day[day][0][2], scheme="W3CDTF")
    elif month and (day := read_date(f"{month[1]}-{month[2]}") or ""):
        yield Statement(Element.DATE, day, Source.ADDRESS, scheme="W3CDTF")


def is_conclusive(votes: Sequence[Vote]) -> bool:
    """Tell whether strong votes name one day and no other, so that the visible text need not be read."""
    return len({day for _, day, _ in votes}) == 1 and max(votes)[0] >= 8 and len(votes[0][1]) == 10


def declared_votes(dates: Sequence[Statement], language: str, visible: Callable[[], VisibleText]) -> Iterator[Vote]:
    for place, statement in enumerate(dates[:10]):
        day = read_date(statement.value, language)
        if day and not day.startswith(UNSET):
            weight = WEIGHTS.get(statement.source, MARKUP_WEIGHT) - place / 10
            yield weight, _local_day(day, statement.value, language, visible), statement.source


def _local_day(day: str, written: str, language: str, visible: Callable[[], VisibleText]) -> str:
    """Shift a UTC time near midnight to the publisher's local day, if the dateline shows that day."""
    hour = re.search(r"T(\d\d):.*(?:Z|\+00:?00)$", written)
    if not hour or 8 <= int(hour[1]) < 14 or len(day) < 10:
        return day
    neighbour = date.fromordinal(date.fromisoformat(day).toordinal() + (1 if int(hour[1]) >= 14 else -1)).isoformat()
    text, at = visible().text, visible().top
    near = text[max(0, at - 150) : at + 600]
    shown = [found.day for found in find_dates(near, language) if near[found.end : found.end + 1] != "T"]
    return neighbour if neighbour in shown and day not in shown else day


def change_votes(tags: Tags, things: Things, language: str) -> Iterator[Vote]:
    """Vote weakly for the day of the last change, which stands in for a missing publication date."""
    written = [(value, Source.META) for name in CHANGE_TAGS for value in tags.get(name, ())]
    written += [(values[0], Source.META) for name, values in tags.items() if DATE_TAG.search(name)]
    for source, thing in things:
        values = [*thing.get("dateModified"), *thing.get("updated")]
        written += [(value, source) for value in values if isinstance(value, str)]
    for value, source in written[:8]:
        if (day := read_date(value, language)) and len(day) == 10 and not day.startswith(UNSET):
            yield 3.5, day, source
            return


def address_votes(url: str) -> Iterator[Vote]:
    if match := IN_ADDRESS.search(url):
        year, month, day = match.group(1, 3, 4) if match[1] else match.group(5, 6, 7)
        if found := read_date(f"{year}-{month}-{day}"):
            yield 8 if match[2] == "/" or match[5] else 5, found, Source.ADDRESS


def script_votes(html: str) -> Iterator[Vote]:
    """Find a date in script data, where pages built by scripts keep it."""
    source = html.encode(errors="replace")
    for weight, pattern in IN_SCRIPT:
        if (match := pattern.search(source)) and (day := read_date(match[1].decode()) or "") >= FIRST_WEB_DAY:
            yield weight, day, Source.META
            return


def marked_votes(page: ParsedPage, language: str) -> Iterator[Vote]:
    """Find a date in the attributes or text of any element whose class marks a date."""
    selector, tree = present(MARKED, page.html), page.tree
    for node in islice(matching(tree.document, selector), 8) if selector else ():
        if node.closest("[class*=comment],[class*=related]") not in (None, tree.body):
            continue
        texts = [*filter(None, map(node.getattr, DATE_ATTRIBUTES)), node.text[:80]]
        for day in filter(None, (read_date(text, language) for text in texts)):
            if len(day) == 10 and day >= FIRST_WEB_DAY:
                yield 3.2, day, Source.TEXT
                return


def dateline_votes(visible: VisibleText, language: str) -> Iterator[Vote]:
    """Find dates near the headline that stand by themselves, or after words such as “published”."""
    for found in islice(find_dates(visible.text, language), MAX_DATES):
        distance = found.start - visible.top
        nearness = max(0, 5 - (visible.top - found.end) / 80) if distance < 0 else max(1.5, 5.2 - distance / 250)
        if weight := _weight(visible.text, found, nearness):
            yield weight + (1 if weight >= nearness and _is_marked(found, visible) else 0), found.day, Source.TEXT


def closing_votes(content: Content, language: str) -> Iterator[Vote]:
    """Find datelines far from the headline. Among many dates, a weak one belongs to a list item and is dropped."""
    votes = []
    for nearness, passage in ((1.5, content.main), (0.8, content.rest)):
        lines = [line for line in passage.text.split("\n") if len(line) < 400 and YEAR.search(line)]
        text = "\n".join(["", *lines[:MAX_DATES], ""])
        weighed = ((_weight(text, found, nearness), found.day) for found in find_dates(text, language))
        votes += [(weight, day, Source.TEXT) for weight, day in weighed if weight > 0]
    least = 2.5 if len({day for _, day, _ in votes}) > 3 else 0
    return (vote for vote in votes if vote[0] > least)


def _weight(text: str, found: DateMatch, nearness: float) -> float:
    """Weigh a date by its context. One inside a sentence is about something else, and gets 0."""
    before = found.start - text.rfind("\n", 0, found.start) - 1
    after = text[found.end : text.find("\n", found.end)]
    lead = text[max(0, found.start - 32) : found.start].lower()
    if before < 200 and ENTRY_FOOTER.match(text, found.start - before):
        return nearness + 3
    if before > 70 or found.day < FIRST_WEB_DAY or OF_SOMETHING_ELSE.search(lead):
        return 0
    changed, published = CHANGED.search(lead), PUBLISHED.search(lead)
    if before + len(after) > 70:
        is_dateline = nearness > 1.5 and (before < 3 or (before < 40 and DATELINE_END.match(after)))
        is_notice = (changed or published) and len(after) < 120
        return nearness + 0.5 if is_notice else nearness - 1 if is_dateline else 0
    if changed and not (published and published.start() > changed.start()):
        return max(3.0, nearness - 1)
    return nearness + (2 if published else 0)


def _is_marked(found: DateMatch, visible: VisibleText) -> bool:
    at = visible.html.find(visible.text[found.start : found.end])
    around = visible.html[max(0, at - 150) : at] if at > 0 else ""
    return "<time" in around or bool(DATE_CLASS.search(around))
