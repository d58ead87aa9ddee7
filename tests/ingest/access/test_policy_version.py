"""`Policy.version` is stored, so it must change with the rules and with nothing else."""

from datetime import UTC, date, datetime

import pytest
from django.utils import timezone

from ingest.access import Policy, Role, Viewer
from ingest.archive.models import Collection, Rule

VIEWER = Viewer(7, Role.READER, "192.0.2.7")
RULES = {
    "block": {"scope": "domain", "target": "x.si", "effect": "block", "reason": "Sodba"},
    "allow": {"scope": "prefix", "target": "https://x.si/sport/", "effect": "allow"},
    "by date": {"scope": "url", "target": "https://y.si/a", "effect": "embargo", "until": date(2030, 1, 1)},
    "by age": {"scope": "collection", "target": "volitve", "effect": "embargo", "age_days": 30},
    "room": {"scope": "capture", "target": "a1", "effect": "on_site", "networks": "10.0.0.0/8", "role": "librarian"},
}


@pytest.fixture
def rules(db, monkeypatch):
    monkeypatch.setattr(timezone, "now", lambda: datetime(2026, 6, 1, 12, tzinfo=UTC))
    Collection.objects.create(id=101, name="volitve")
    Collection.objects.create(id=102, name="novice")
    Collection.objects.create(id=103, name="novo", published=False)
    return {name: Rule.objects.create(**fields) for name, fields in RULES.items()}


def test_the_same_rules_give_the_same_version_in_every_release(rules):
    assert Policy.load(VIEWER).version == "68befae87ccbcbec"


@pytest.mark.parametrize(
    ("name", "field", "value"),
    [
        ("by date", "scope", "prefix"),
        ("block", "target", "si"),
        ("allow", "target", "https://x.si/kultura/"),
        ("by date", "target", "https://y.si/a?b"),
        ("by age", "target", "novice"),
        ("room", "target", "b2"),
        ("block", "effect", "hide"),
        ("block", "reason", "Odredba"),
        ("by date", "until", date(2030, 1, 2)),
        ("by age", "age_days", 31),
        ("room", "networks", "192.0.2.0/24"),
        ("room", "role", "reader"),
    ],
)
def test_the_version_changes_with_each_thing_that_a_rule_says(rules, name, field, value):
    before = Policy.load(VIEWER).version
    Rule.objects.filter(id=rules[name].id).update(**{field: value})
    assert Policy.load(VIEWER).version != before
