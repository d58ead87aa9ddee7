from datetime import date, timedelta

import pytest
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.access import PUBLIC, Access, Policy, Role, Viewer, viewer_for
from ingest.access.rules import MAX_RULES, add_rule, put_in_force, remove_rule
from ingest.access.typed_rules import typed_rule
from ingest.archive.collections import existing_collection, publish
from ingest.archive.models import Capture, LogEntry, Rule
from ingest.exceptions import Refusal
from tests import warcs

URLS = [
    "https://x.si/", "https://x.si/sport/", "https://www.x.si/sport/a", "https://x.si/sportal", "https://a.x.si/",
    "https://xy.si/", "https://x.si:8080/",
]  # fmt: skip


@pytest.fixture
def crawl(archive):
    archive.add_records(*(warcs.response(url, f"<p>{url}</p>") for url in URLS))


def access(url, viewer=PUBLIC):
    return Policy.load(viewer).decide(Capture.objects.get(url=url)).access


def closed():
    return {url for url in URLS if access(url) is not Access.OPEN}


@pytest.mark.parametrize(
    ("scope", "target", "places"),
    [
        ("url", " X.si/sport/a ", [2]),
        ("prefix", "x.si/sport/", [1, 2]),
        ("prefix", "x.si/sport*", [1, 2, 3]),
        ("domain", "*.X.si", [0, 1, 2, 3, 4, 6]),
        ("collection", "Main", range(7)),
    ],
)
def test_a_rule_closes_what_it_names_until_it_is_lifted(crawl, scope, target, places):
    rule = add_rule(scope, target, "hide", by="librarian")
    assert closed() == {URLS[at] for at in places}
    remove_rule(rule)
    assert closed() == set()
    assert list(LogEntry.objects.order_by("id").values_list("action", "by")) == [
        ("rule added", "librarian"),
        ("rule removed", ""),
    ]


def test_the_strictest_rule_wins_unless_a_narrower_one_allows(crawl):
    add_rule("domain", "x.si", "block", reason="Sodba")
    add_rule("url", URLS[0], "record_only")
    add_rule("prefix", URLS[1], "allow")
    add_rule("url", URLS[2], "record_only")
    add_rule("collection", "main", "allow")
    assert [access(url) for url in URLS[:4]] == ["blocked", "open", "record_only", "blocked"]


def test_a_blocked_address_is_blocked_for_posts_too(archive):
    archive.add_records(warcs.response(URLS[0]), warcs.request(URLS[0], "POST", "a=1"))
    add_rule("url", URLS[0], "hide")
    assert access(URLS[0]) is Access.HIDDEN and not Policy.load().captures().exists()


def test_the_reading_room_is_a_network_or_a_role(crawl, reader, librarian):
    add_rule("domain", "x.si", "on_site", networks="192.0.2.0/24; 2001:db8::/32", role="Librarian")
    inside = [Viewer(address="192.0.2.7"), Viewer(address="::ffff:192.0.2.7"), viewer_for(librarian)]
    assert {access(URLS[0], viewer) for viewer in inside} == {Access.OPEN}
    assert {access(URLS[0], viewer) for viewer in (PUBLIC, viewer_for(reader, "198.51.100.1"))} == {Access.ON_SITE}


def test_an_embargo_ends_by_itself(archive):
    now = timezone.now()
    young, old = (archive.add(URLS[0], time=now - timedelta(days)) for days in (29, 31))
    rule = add_rule("domain", "x.si", "embargo", age_days=30)
    assert Policy.load().decide(old).readable
    assert Policy.load().decide(young).until == now.date() + timedelta(2)
    Rule.objects.filter(id=rule.id).update(age_days=None, until=now.date())
    assert Policy.load().decide(young).readable


def test_an_unpublished_collection_is_for_staff_until_it_is_released(archive, librarian):
    archive.add(URLS[0], "<p>skrivnost</p>", collection="Novo", unpublished=True)
    archive.add(URLS[1], "<p>skrivnost</p>", collection="Novo")
    assert archive.search("skrivnost").total == 0 and archive.search("skrivnost", viewer_for(librarian)).total == 2
    publish(existing_collection("novo"))
    assert archive.search("skrivnost").total == 2
    with pytest.raises(Refusal, match="already public"):
        archive.add(URLS[2], collection="novo", unpublished=True)


@pytest.mark.parametrize(
    ("rule", "options", "cause"),
    [
        (("url", "http://[", "hide"), {}, "not a web address"),
        (("url", "x.si", "block"), {}, "reason"),
        (("url", "x.si", "embargo"), {}, "either"),
        (("url", "x.si", "embargo"), {"until": date(2000, 1, 1)}, "already be over"),
        (("url", "x.si", "on_site"), {"networks": "čitalnica"}, "not a network"),
        (("collection", "nobena", "hide"), {}, "no collection"),
        (("capture", "abc", "hide"), {}, "No capture"),
    ],
)
def test_a_wrong_rule_gets_a_message(db, rule, options, cause):
    with pytest.raises(Refusal, match=cause):
        add_rule(*rule, **options)


def test_lists_work_with_as_many_rules_as_are_allowed(crawl):
    Rule.objects.bulk_create(Rule(scope="domain", target=f"d{at}.si", effect="hide") for at in range(MAX_RULES - 1))
    add_rule("domain", "xy.si", "hide")
    assert Policy.load().documents().count() == len(URLS) - 1
    with pytest.raises(Refusal, match="at most"):
        add_rule("domain", "x.si", "hide")


def test_lists_agree_with_the_decision_under_any_rules(archive, crawl, reader):
    archive.add_records(
        warcs.response(URLS[0], f"<p>{URLS[0]}</p>"), warcs.response(URLS[5], time="2001"), collection="b"
    )
    archive.add(URLS[2], "x", time=timezone.now(), collection="c", unpublished=True)
    archive.add(URLS[2], "y", time=timezone.now(), owner=reader)
    captures = list(Capture.objects.order_by("id").prefetch_related("memberships"))
    places = [
        *((scope, url) for scope in ("url", "prefix") for url in URLS),
        *(("domain", host) for host in ("si", "x.si", "a.x.si", "www.x.si", "www2.x.si")),
        *(("collection", name) for name in ("main", "b", "c")),
        *(("capture", capture.id) for capture in captures),
    ]
    terms = {"embargo": {"age_days": 400}, "on_site": {"role": "reader"}}
    viewers = [PUBLIC, viewer_for(reader), Viewer(0, Role.LIBRARIAN)]

    @settings(max_examples=60)
    @given(st.lists(st.tuples(st.sampled_from(places), st.sampled_from(Rule.Effect.values))), st.sampled_from(viewers))
    def check(rules, viewer):
        Rule.objects.all().delete()
        for place, effect in rules:
            put_in_force(typed_rule(*place, effect, reason="Razlog", **terms.get(effect, {})), keep=range(10**9))
        policy = Policy.load(viewer)
        for readable, quality in ((False, "listed"), (True, "readable")):
            seen = [capture for capture in captures if getattr(policy.decide(capture), quality)]
            assert set(policy.captures(readable)) == set(seen)
            documents = {document.id for document in policy.documents(readable)}
            assert documents == {capture.document_id for capture in seen} - {None}

    check()
