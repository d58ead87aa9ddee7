"""What a page's markup shows without scripts."""

from dataclasses import dataclass

from resiliparse.extract.html2text import extract_plain_text

from ingest.text.html import parse


@dataclass(frozen=True, slots=True)
class PageAppearance:
    headline: str
    """Its title and its first heading."""
    text: str
    parts: frozenset[str]
    """Its pictures, frames, styles and shadow roots."""
    asks_password: bool

    def adds_to(self, other: "PageAppearance") -> bool:
        """Return whether this page has words or parts that the other lacks."""
        return not (set(self.text.split()) <= set(other.text.split()) and self.parts <= other.parts)


def appearance_of(html: str) -> PageAppearance:
    tree = parse(html)
    assert tree.document is not None
    find = tree.document.query_selector_all
    heading = tree.document.query_selector("h1")
    parts = [node.getattr("src") or node.getattr("href") for node in find("img, iframe, link[rel=stylesheet]")[:]]
    parts += [node.html for node in find("style, svg, template[shadowrootmode]")[:]]
    return PageAppearance(
        headline=f"{tree.title or ''}\n{heading.text if heading else ''}",
        text=extract_plain_text(tree, alt_texts=False, list_bullets=False),
        parts=frozenset(filter(None, parts)),
        asks_password=tree.document.query_selector("input[type=password]") is not None,
    )
