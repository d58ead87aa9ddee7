"""Formatted text as styles write it: plain text with control characters for tags.

A page's text goes through a style as it is, and is escaped only here, at the end. So it can never become markup.
"""

import re
from html import escape
from typing import NamedTuple

from ingest.characters import storable


class Format(NamedTuple):
    start: str
    end: str
    opening_tag: str
    closing_tag: str

    def __call__(self, text: object) -> str:
        return f"{self.start}{text}{self.end}"


ITALIC = Format("\x01", "\x02", "<i>", "</i>")
BOLD = Format("\x03", "\x04", "<b>", "</b>")
UNDERLINE = Format("\x05", "\x06", "<u>", "</u>")
SUPERSCRIPT = Format("\x07", "\x08", "<sup>", "</sup>")
SUBSCRIPT = Format("\x0e", "\x0f", "<sub>", "</sub>")
SMALL_CAPS = Format("\x10", "\x11", '<span class="small-caps">', "</span>")
LINK = Format("\x12", "\x13", '<a href="{}">', "</a>")
FORMATS = (ITALIC, BOLD, UNDERLINE, SUPERSCRIPT, SUBSCRIPT, SMALL_CAPS, LINK)
MARKS = "".join(format_.start + format_.end for format_ in FORMATS)


def one_line(text: str) -> str:
    """Return text on one line, without any character that could be taken for a mark."""
    return " ".join(storable(" ".join(text.split())).split())


def as_text(marked: str) -> str:
    return re.sub(f"[{MARKS}]", "", marked)


def as_html(marked: str, href: str) -> str:
    """Return safe HTML, in which the text marked as a link leads to `href`, if there is one."""
    tags = {ord(format_.start): format_.opening_tag.format(escape(href)) for format_ in FORMATS}
    marked = marked if href else marked.replace(LINK.start, "").replace(LINK.end, "")
    return escape(marked).translate(tags | {ord(format_.end): format_.closing_tag for format_ in FORMATS})
