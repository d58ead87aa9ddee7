"""A seeded mix of access rules, such as a national archive gathers over the years."""

import random
from datetime import date

from ingest.archive.models import Rule
from ingest.warc.urls import site_of

READING_ROOM = "192.0.2.0/24"
SCOPES = {"domain": 35, "url": 35, "folder": 15, "prefix": 5, "capture": 10}
EFFECTS = [
    (30, {"effect": "hide"}),
    (25, {"effect": "block", "reason": "Court order"}),
    (20, {"effect": "on_site", "networks": READING_ROOM, "role": "librarian"}),
    (10, {"effect": "record_only"}),
    (10, {"effect": "embargo", "until": date(2090, 1, 1)}),
    (3, {"effect": "embargo", "age_days": 365}),
    (2, {"effect": "embargo", "age_days": 3650}),
]
EXCEPTIONS = 0.25
"""The share of the closed domains and folders that have an exception. A fifth of those have a rule inside it again."""


def rule_mix(captures, count, seed=1):
    """Return `count` unsaved rules, each about one of the captures, which are pairs of an id and a URL."""
    chance, rules = random.Random(seed), []
    weights, effects = zip(*EFFECTS, strict=True)
    by_site = {}
    for capture in captures:
        by_site.setdefault(site_of(capture[1]), []).append(capture)
    sites = sorted(by_site)

    def add(scope, capture, terms):
        capture_id, url = capture
        folder = url.rpartition("/")[0] + "/"
        target = {"domain": site_of(url), "url": url, "folder": folder, "prefix": url[:-1], "capture": capture_id}
        rules.append(Rule(scope=scope.replace("folder", "prefix"), target=target[scope], **terms))

    while len(rules) < count:
        (scope,), (terms,) = chance.choices(list(SCOPES), list(SCOPES.values())), chance.choices(effects, weights)
        # Any site may ask to be closed, but single pages are taken down where most pages are.
        capture = chance.choice(by_site[chance.choice(sites)] if scope in ("domain", "folder") else captures)
        add(scope, capture, terms)
        if scope in ("domain", "folder") and chance.random() < EXCEPTIONS:
            add(chance.choice(["prefix", "prefix", "url", "url", "capture"]), capture, {"effect": "allow"})
            if chance.random() < 0.2:
                add("url", capture, {"effect": "hide"})
    return rules[:count]
