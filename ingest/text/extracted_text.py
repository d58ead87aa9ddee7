"""The text that a format's reader extracts, before any analysis."""

from dataclasses import dataclass, field

MAX_HTML = 10 * 1024 * 1024
MAX_TEXT = 1_000_000
"""Characters of main text that are kept, and as many of the rest: about 500 printed pages."""
MAX_TITLE = 1000
MAX_LINKS = 5000
MAX_HIGHLIGHTS = 200
"""How many headings are kept, and how many bold phrases."""


@dataclass(frozen=True, slots=True)
class ExtractedText:
    main: str
    title: str = ""
    rest: str = ""
    headings: list[str] = field(default_factory=list)
    bold: list[str] = field(default_factory=list)
    base: str = ""
    hrefs: list[str] = field(default_factory=list)
    properties: dict[str, str] = field(default_factory=dict)
    cut: bool = False
    """Whether the file has more than was read."""
