"""The text that a reader sees around the headline, a line for each run of it."""

import re
from dataclasses import dataclass
from html import unescape

from ingest.metadata.markup import Node
from ingest.text.pages import ParsedPage

BEFORE, AFTER = 300, 1000
"""Characters of text."""
WINDOWS = (5_000, 15_000, 120_000)
"""Characters of markup, tried in turn until they hold that much text."""
UNSHOWN = re.compile(
    r"<(?=[sntf!])(?:(script|style|svg|select|noscript|template|textarea|nav|figcaption)\b(?:[^<]++|<(?!/\1>))*+"
    r"|!--.*?--)",
    re.S,
)
TIME = re.compile(r"""<time\b[^<>]*?\bdatetime=["']([^"'<>]{8,40})["'][^<>]*>""")
TAGS = re.compile(r"<(?! )[^>]*+>?\s*+(?:<(?! )[^>]*+>?\s*+)*+")
PARAGRAPH = re.compile(r"\n[^\n]{150}")
COMMENTS = re.compile(r""" id=["']?(?:comments|respond|disqus_thread|komentarji|kommentare)["'>]""")


@dataclass(frozen=True, slots=True)
class VisibleText:
    text: str
    top: int
    """The headline's offset in `text`. The headline itself is left out."""
    title: str
    html: str

    @classmethod
    def of(cls, page: ParsedPage, headline: Node | None, title: str) -> "VisibleText":
        # Walking the nodes from Python would cost ten times as much as searching the markup.
        html, heading = page.html, headline.html if headline else ""
        start = html.find(heading) if heading else -1
        if start < 0:  # The source spells the heading otherwise than the parser does.
            html = page.tree.body.html if page.tree.body else ""
            start = html.find(heading) if heading else -1
        if start < 0:
            return cls._without_heading(html, title)
        end = start + len(heading)
        for size in WINDOWS:
            above = _lines(html[html.find("<", max(0, start - size // 2)) : start])
            if len(above) >= BEFORE or size > 2 * start:
                break
        for size in WINDOWS:
            after, *comments = COMMENTS.split(html[end : end + size], maxsplit=1)
            below = _lines(after[: after.rfind("<")] if comments else after)
            if len(below) >= AFTER or comments or end + size > len(html):
                break
        above = above[-BEFORE:]
        return cls(f"\n{above}\n{below[: 2 * AFTER]}\n", len(above) + 1, title, html)

    @classmethod
    def _without_heading(cls, html: str, title: str) -> "VisibleText":
        """Take the text around the place where the title is repeated, or else around the first paragraph."""
        text = f"\n{_lines(html[: WINDOWS[-1]])}\n"
        paragraph = PARAGRAPH.search(text)
        top = paragraph.start() if paragraph else 0
        if title and (repeated := text.rfind(title[:40], 0, top + 40 if paragraph else len(text))) > 0:
            top = text.find("\n", repeated)
        return cls(f"\n{text[max(0, top - BEFORE) : top + 2 * AFTER]}\n", min(top, BEFORE) + 1, title, html)


def _lines(html: str) -> str:
    html = TIME.sub(r"<>\1<>", UNSHOWN.sub("", html))
    return unescape(TAGS.sub("\n", html.replace("\n", " ").replace("\r", ""))).replace("\xa0", " ")
