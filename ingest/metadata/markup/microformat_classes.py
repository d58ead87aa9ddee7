"""What the class names of Microformats mean, in the present syntax and in the classic one."""

import re
from functools import lru_cache
from typing import NamedTuple

KINDS = "adr app card cite entry event feed geo item listing org product recipe resume review review-aggregate"
"""Only the known kinds: style sheets have classes such as `h-full`, which the parsing rules would take for items."""
_ADDRESS = "post-office-box extended-address street-address locality region postal-code country-name"
_REVIEW = "summary=p-name rating worst best description dtreviewed=dt-reviewed item fn=p-item url=u-url photo=u-photo"
_CLASSIC = {
    "adr": ("h-adr", _ADDRESS),
    "geo": ("h-geo", "latitude longitude"),
    "vcard": (
        "h-card",
        f"fn=p-name honorific-prefix given-name additional-name family-name honorific-suffix nickname sort-string "
        f"email=u-email logo=u-logo photo=u-photo url=u-url uid=u-uid key=u-key sound=u-sound category adr {_ADDRESS} "
        "label geo latitude longitude tel note bday=dt-bday rev=dt-rev org organization-name organization-unit "
        "title=p-job-title role tz agent class mailer",
    ),
    "hentry": (
        "h-entry",
        "entry-title=p-name entry-summary=p-summary entry-content=e-content published=dt-published "
        "updated=dt-updated author category geo",
    ),
    "vevent": (
        "h-event",
        "summary=p-name dtstart=dt-start dtend=dt-end duration=dt-duration description url=u-url category location "
        "geo=p-location attendee contact organizer",
    ),
    "hproduct": (
        "h-product",
        "fn=p-name photo=u-photo brand category description identifier=u-identifier url=u-url review price",
    ),
    "hrecipe": (
        "h-recipe",
        "fn=p-name ingredient yield instructions=e-instructions duration=dt-duration photo=u-photo summary author "
        "nutrition category",
    ),
    "hresume": ("h-resume", "summary contact education experience skill affiliation"),
    "hreview": ("h-review", f"{_REVIEW} reviewer=p-author"),
    "hreview-aggregate": ("h-review-aggregate", f"{_REVIEW} reviewer=p-author count votes"),
}
"""Each classic root with its type and its properties' classes. A class alone is the text property of that name.

`hfeed` is left out: themes put it around the whole page.
"""
TAGGED = frozenset({"hentry", "hrecipe", "hreview"})
"""The classic roots whose `rel=tag` is a category, and whose `rel=bookmark` is their address."""
IMPLIED_ROOTS = {"author": "vcard", "affiliation": "vcard", "education": "vevent", "experience": "vevent"}
"""The classic properties whose value is an item, even if its element does not say so."""
ROOTS = (*(f"h-{kind}" for kind in KINDS.split()), *_CLASSIC)
PROPERTY = re.compile(r"(p|u|dt|e)-((?:[a-z0-9]+-)?[a-z]+(?:-[a-z]+)*)")

PropertyClass = tuple[str, str]
"""How a property's value is read (`p`, `u`, `dt` or `e`), and its name."""


def _property(rule: str) -> tuple[str, PropertyClass]:
    name, _, present = rule.partition("=")
    prefix, _, rest = (present or f"p-{name}").partition("-")
    return name, (prefix, rest)


_CLASSIC_PROPERTIES = {root: dict(map(_property, rules.split())) for root, (_type, rules) in _CLASSIC.items()}


class RootClasses(NamedTuple):
    types: tuple[str, ...]
    classic: tuple[str, ...]
    """The classic roots, if the element has none of the present syntax."""


@lru_cache(maxsize=2048)
def roots_in(classes: str) -> RootClasses | None:
    names = sorted(set(classes.split()).intersection(ROOTS))
    if present := tuple(name for name in names if name not in _CLASSIC):
        return RootClasses(present, ())
    return RootClasses(tuple(_CLASSIC[name][0] for name in names), tuple(names)) if names else None


@lru_cache(maxsize=4096)
def properties_in(classes: str, classic: tuple[str, ...]) -> tuple[PropertyClass, ...]:
    """Return the properties that an element's classes give an item with these classic roots, or with none."""
    names = classes.split()[:50]
    if not classic:
        return tuple(dict.fromkeys((found[1], found[2]) for found in map(PROPERTY.fullmatch, names) if found))
    found = (_CLASSIC_PROPERTIES[root].get(name) for root in classic for name in names)
    return tuple(dict.fromkeys(filter(None, found)))


def implied_root(properties: tuple[PropertyClass, ...]) -> str:
    return IMPLIED_ROOTS.get(properties[0][1], "") if properties else ""
