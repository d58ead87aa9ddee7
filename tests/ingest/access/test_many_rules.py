"""The indexed and grouped forms of the rules say what the rules say one by one, and are never out of date."""

import json
import random
from dataclasses import replace
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone

from ingest.access import PUBLIC, Policy, Role, Viewer, key_conditions
from ingest.access.changes import changes_between, policy_state
from ingest.access.coverage import covered_captures, exceptions_inside, has_wider_rule, rule_target
from ingest.access.exposure import identical_captures
from ingest.access.restrictions import AccessSubject, target_of
from ingest.access.rules import put_in_force
from ingest.access.typed_rules import typed_rule
from ingest.archive.models import Capture, Collection, Rule
from ingest.describe.records.described_resources import listed_resources
from portal.access.outcomes import RuleOutcome
from tests import warcs
from tests.row_counts import rows_read
from tests.rule_mix import rule_mix

HOSTS = ["x.si", "www.x.si", "www2.x.si", "a.x.si", "b.a.x.si", "x.si:8080", "xy.si", "x.co.uk", "localhost"]
PATHS = ["", "s/", "s/t/u", "s/t/u?a={b}", "sport", 'a,b:c"%20\\']
URLS = [f"https://{host}/{path}" for host in HOSTS for path in PATHS]
DOMAINS = ["si", "x.si", "www.x.si", "a.x.si", "b.a.x.si", "xy.si", "co.uk", "x.co.uk", "localhost"]
EFFECTS = [
    {"effect": "hide"}, {"effect": "record_only"}, {"effect": "allow"}, {"effect": "allow"},
    {"effect": "embargo", "age_days": 10}, {"effect": "embargo", "age_days": 500},
]  # fmt: skip


@pytest.fixture
def captures(archive):
    days = [timezone.now() - timedelta(age) for age in (2, 11, 900)]
    records = [warcs.response(url, "<p>Zima.</p>", time=days[at % 3]) for at, url in enumerate([*URLS, *URLS[:7]])]
    archive.add_records(*records[:40], collection="one")
    archive.add_records(*records[30:], collection="two")
    archive.add_records(warcs.response(URLS[2]), warcs.request(URLS[2], "POST", "a=1"), collection="one")
    return list(Capture.objects.order_by("url", "time").prefetch_related("memberships"))


def random_rules(chance, captures, count):
    targets = {
        "collection": ["one", "two"],
        "domain": DOMAINS,
        "prefix": [*URLS, *(f"https://{host}/s" for host in HOSTS)],
        "url": URLS,
        "capture": [*(capture.id for capture in captures), "unknown"],
    }
    scopes = chance.choices(list(targets), [1, 4, 8, 4, 3], k=count)
    return [Rule(scope=scope, target=chance.choice(targets[scope]), **chance.choice(EFFECTS)) for scope in scopes]


def ids(rows):
    return set(rows.values_list("id", flat=True))


def closing_effects(capture, rules, collection_ids):
    """The manual's words, rule by rule: a rule closes what it covers, unless a narrower one allows it."""
    members = [member.collection_id for member in capture.memberships.all()]
    subject = AccessSubject(capture.id, capture.key, capture.method, capture.time, members, capture.site)
    targets = [(rule, target_of(rule, collection_ids)) for rule in rules]
    allowed = [
        where for rule, where in targets if rule.effect == "allow" and replace(where, post_prefix="").covers(subject)
    ]
    return {
        rule.effect
        for rule, where in targets
        if rule.effect != "allow" and where.covers(subject)
        if not rule.age_days or (timezone.now().date() - capture.time.date()).days <= rule.age_days
        if not any(other.specificity > where.specificity for other in allowed)
    }


def test_decisions_and_lists_agree_with_the_rules_taken_one_by_one(captures, monkeypatch):
    collection_ids = dict(Collection.objects.values_list("name", "id"))
    monkeypatch.setattr("ingest.access.policy.FEW_RESTRICTIONS", 0)
    for seed in range(40):
        chance = random.Random(seed)
        monkeypatch.setattr(key_conditions, "MAX_PLACEHOLDERS", chance.choice([0, 20]))
        Rule.objects.all().delete()
        rules = Rule.objects.bulk_create(random_rules(chance, captures, chance.choice([6, 20, 60])))
        policy, effects = (
            Policy.load(),
            {capture.id: closing_effects(capture, rules, collection_ids) for capture in captures},
        )
        listed = {pk for pk, found in effects.items() if found <= {"record_only"}}
        readable = {pk for pk, found in effects.items() if not found}
        assert {capture.id for capture in captures if policy.decide(capture).listed} == listed == ids(policy.captures())
        assert {capture.id for capture in captures if policy.decide(capture).readable} == readable
        assert ids(policy.captures(readable=True)) == readable
        for capture in chance.sample(captures, 4):
            prefix, page = capture.key[: chance.randint(1, 12)], capture.document and capture.document.resource_id
            for narrow, part in (
                (policy.about([capture.key]), Capture.objects.filter(key=capture.key)),
                (
                    policy.under([prefix]),
                    Capture.objects.filter(id__in=[other.id for other in captures if other.key.startswith(prefix)]),
                ),
                (policy.about_resources([page]), Capture.objects.filter(document__resource=page or "")),
            ):
                assert ids(narrow.captures(readable=True) & part) == readable & ids(part)


def test_the_changes_between_two_policies_hold_every_capture_whose_access_differs(captures):
    def snapshot(policy):
        return json.loads(json.dumps(policy_state(policy))), ids(policy.captures()), ids(policy.captures(readable=True))

    def reached(changes):
        return {
            pk
            for change in changes
            for pk, time in covered_captures(change.where).values_list("id", "time")
            if (change.start is None or change.start <= time) and (change.end is None or time < change.end)
        }

    chance, before = random.Random(1), snapshot(Policy.load())
    for step in range(80):
        if step % 10 == 9:
            Collection.objects.filter(name="two").update(published=step % 20 == 19)
        elif step % 5 == 3:
            Rule.objects.exclude(age_days=None).update(age_days=chance.choice([1, 10, 11, 1000]))
        elif step % 3 == 2:
            chance.choice(Rule.objects.order_by("id")).delete()
        else:
            Rule.objects.bulk_create(random_rules(chance, captures, 1))
        after = snapshot(Policy.load())
        changes = changes_between(before[0], after[0])
        assert (before[1] ^ after[1]) | (before[2] ^ after[2]) <= reached(changes)
        assert (before[1] - after[1]) | (before[2] - after[2]) <= reached(change for change in changes if change.closes)
        before = after
    add = Rule.objects.create(scope="url", target="https://xy.si/sport", effect="hide")
    changes = changes_between(before[0], policy_state(Policy.load()))
    assert reached(changes) == ids(Capture.objects.filter(url=add.target))


def test_every_kind_of_write_to_the_rules_is_in_force_at_the_next_load(archive):
    capture = archive.add(URLS[0])
    first, _last = Rule.objects.bulk_create(
        Rule(scope="domain", target=host, effect="hide") for host in ("y.si", "z.si")
    )
    assert Policy.load().decide(capture).listed
    with connection.cursor() as cursor:
        cursor.execute("UPDATE archive_rule SET target = 'x.si' WHERE target = 'y.si'")
    assert not Policy.load().decide(capture).listed
    with transaction.atomic():
        Rule.objects.filter(id=first.id).delete()
        assert Policy.load().decide(capture).listed
        transaction.set_rollback(True)
    Rule.objects.filter(id=first.id).update(effect="record_only")
    assert Policy.load().decide(capture).access == "record_only"


def test_thousands_of_rules_are_read_once_and_make_few_conditions(captures, django_assert_max_num_queries):
    others = [(f"{at:032}", f"https://s{at % 900}.si/{'r' * (at % 40)}/{at}x") for at in range(3000)]
    Rule.objects.bulk_create([*rule_mix(others, 2000), Rule(scope="domain", target="x.si", effect="hide")])
    policy = Policy.load()
    with django_assert_max_num_queries(2):
        assert Policy.load(Viewer(5, Role.READER, "198.51.100.1")).all_restrictions is policy.all_restrictions
    assert len(Policy.load(Viewer(address="192.0.2.1")).all_restrictions) < len(policy.all_restrictions)
    assert len(policy.all_restrictions.groups) <= 12
    pages = {capture.document.resource_id for capture in captures if capture.document and policy.decide(capture).listed}
    assert ids(listed_resources(Policy.load(PUBLIC))) == pages != set()
    with django_assert_max_num_queries(6):
        exception = Rule.objects.create(
            scope="capture", target=Capture.objects.filter(url=URLS[0])[0].id, effect="allow"
        )
        assert has_wider_rule(exception)
        assert exceptions_inside(Rule(scope="domain", target="x.si", effect="hide")) == [exception]


@pytest.mark.parametrize("scope", ["domain", "url", "capture"])
def test_telling_what_a_rule_covers_reads_no_more_rows_in_a_larger_archive(transactional_db, archive, scope):
    capture = archive.add("https://x.si/a", "<p>Zima.</p>")
    change = put_in_force(
        typed_rule(scope, {"domain": "x.si", "url": capture.url, "capture": capture.id}[scope], "hide")
    )

    def tell():
        assert RuleOutcome.of(change).captures == 1 and not exceptions_inside(change.rule)
        assert not identical_captures(covered_captures(rule_target(change.rule))).exists()

    def grow(numbers):
        fields = {field.attname: getattr(capture, field.attname) for field in Capture._meta.concrete_fields}
        own = ({"id": f"{at:032}", "key": f"si,s{at})/", "sha256": f"{at:064}"} for at in numbers)
        Capture.objects.bulk_create(Capture(**fields | values) for values in own)
        tell()
        return rows_read(tell)

    before = grow(range(50))
    assert grow(range(50, 550)) <= 1.2 * before
