"""The names by which a site calls itself, which are neither a page's title nor its author."""

from collections.abc import Iterable
from dataclasses import dataclass

from ingest.metadata.draft.declared_values import Tags
from ingest.metadata.draft.described_things import name_of
from ingest.metadata.markup import MarkupItem
from ingest.metadata.strings import squashed, strip_markup
from ingest.warc.urls import readable_host, site_of

NAMING_TAGS = ("og:site_name", "application-name", "apple-mobile-web-app-title", "publisher", "dc.publisher")
GENERAL_LABELS = {"blog", "news", "web", "com", "org", "net", "gov", "archive", "online"}


@dataclass(frozen=True, slots=True)
class SiteNames:
    names: frozenset[str]
    """The declared names, squashed."""
    labels: tuple[str, ...]
    """The squashed parts of the host name, and the whole of it."""

    @classmethod
    def of(cls, url: str, tags: Tags, items: Iterable[MarkupItem]) -> "SiteNames":
        names = [name for tag in NAMING_TAGS for name in tags.get(tag, ())]
        for item in items:
            names += [name_of(item)] if "WebSite" in item.types else map(name_of, item.properties.get("publisher", ()))
        host = readable_host(site_of(url))
        labels = [label for label in host.split(".")[:-1] if label not in GENERAL_LABELS]
        return cls(
            frozenset(filter(None, (squashed(strip_markup(name)) for name in names[:20]))),
            tuple(filter(None, map(squashed, [*labels, host]))),
        )

    def is_name(self, text: str) -> bool:
        name = squashed(text)
        return name in self.names or name in self.labels

    def resembles(self, text: str) -> bool:
        """Tell whether a text is the site's name or little more, as in “Delo – slovenske novice” or “Delo d.o.o.”."""
        name = squashed(text)
        return self.is_name(text) or any(
            (len(known) >= 4 and known in name and len(name) <= len(known) + 12) or (len(name) >= 5 and name in known)
            for known in (*self.names, *self.labels)
        )
