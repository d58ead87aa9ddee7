"""Search obeys the access rules, on every engine."""

from collections import Counter
from datetime import timedelta

from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.access import PUBLIC, Policy, viewer_for
from ingest.access.rules import add_rule, put_in_force, remove_rule
from ingest.access.typed_rules import typed_rule
from ingest.archive.models import Capture, Collection, Rule
from ingest.jobs.outbox import drain
from ingest.pipeline.ownership import set_owner
from search.results import access_filter
from search.results.scopes import timeline_of
from search.results.searcher import all_hits, search
from tests.search.pages import counts, html, names, page

URLS = [
    "https://a.example/", "https://a.example/sport/", "https://a.example/sport/x?y=1", "https://a.example/sportal",
    "https://sub.a.example/sport", "https://a.example:8443/", "https://b.example/č.(1)",
    f"https://b.example/{'d' * 1100}", "https://www2.a.example/",
]  # fmt: skip
AGES = [2, 40, 400, 900]
EFFECTS = [
    {"effect": "hide"}, {"effect": "block", "reason": "Sodba."}, {"effect": "record_only"}, {"effect": "allow"},
    {"effect": "allow"}, {"effect": "on_site", "role": "reader"}, {"effect": "embargo", "age_days": 10},
    {"effect": "embargo", "age_days": 500}, {"effect": "allow", "role": "reader"},
]  # fmt: skip


def test_the_filters_agree_with_the_policy_for_any_rules(archive, engine, reader, librarian, monkeypatch):
    days = [timezone.now() - timedelta(age) for age in AGES]

    def crawl(chosen):
        return [
            page(url, f"Besedilo {when % 2 * (at % 2)}.", title="Zapisnik seje", time=day)
            for at, url in enumerate(URLS)
            for when, day in enumerate(days)
            if chosen(at, when)
        ]

    archive.add_records(*crawl(lambda at, when: (at + when) % 4), collection="one")
    archive.add_records(*crawl(lambda at, when: (at + when) % 3 == 0), collection="two")
    set_owner(list(Capture.objects.order_by("url", "time").values_list("id", flat=True))[::6], reader.pk)
    drain("index")
    captures = list(Capture.objects.order_by("url", "time").select_related("document").prefetch_related("memberships"))
    prefixes = ["a.example/sport", "a.example/sport/", "a.example/s", "b.example/č.(", f"b.example/{'d' * 450}"]
    targets = st.one_of(
        st.tuples(st.just("capture"), st.sampled_from([capture.id for capture in captures])),
        st.tuples(st.just("url"), st.sampled_from(URLS)),
        st.tuples(st.just("prefix"), st.sampled_from(prefixes)),
        st.tuples(st.just("domain"), st.sampled_from(["example", "a.example", "sub.a.example", "www.a.example"])),
        st.tuples(st.just("collection"), st.sampled_from(["one", "two"])),
    )

    @settings(max_examples=60 if engine == "tantivy" else 20)
    @given(
        rules=st.lists(st.tuples(targets, st.sampled_from(EFFECTS)), min_size=2, max_size=8),
        viewer=st.sampled_from([PUBLIC, viewer_for(reader), viewer_for(librarian)]),
        unpublished=st.sampled_from(["", "", "one", "two"]),
        ends=st.lists(st.sampled_from(days), min_size=2, max_size=2).map(sorted) | st.none(),
        sort=st.sampled_from(["newest", "oldest"]),
        uncached=st.sampled_from([0, 0, 100]),
        partly_embargoed=st.sampled_from([300, 300, -100]),
    )
    def agree(rules, viewer, unpublished, ends, sort, uncached, partly_embargoed):
        monkeypatch.setattr(access_filter, "MAX_UNCACHED", uncached)
        monkeypatch.setattr(access_filter, "MAX_PARTLY_EMBARGOED", partly_embargoed)
        Rule.objects.all().delete()
        Collection.objects.update(published=True)
        Collection.objects.filter(name=unpublished).update(published=False)
        for (scope, target), effect in rules:
            put_in_force(typed_rule(scope, target, **effect), keep=range(10**9))
        policy = Policy.load(viewer)
        period = f"from:{ends[0]:%Y-%m-%d} to:{ends[1]:%Y-%m-%d}" if ends else ""
        during = [capture for capture in captures if not ends or ends[0] <= capture.time <= ends[1]]
        readable = [capture for capture in during if policy.decide(capture).readable]
        listed = [capture for capture in during if policy.decide(capture).listed]

        by_text = archive.search(f"besedilo {period}", viewer)
        urls = {capture.url for capture in readable}
        assert (by_text.total, set(by_text.urls)) == (len(urls), urls)
        assert all(hit.capture in readable for hit in by_text.hits)
        years = Counter(year for _url, year in {(capture.url, str(capture.time.year)) for capture in readable})
        assert counts(by_text, "year") == years
        months = Counter(month for _url, month in {(capture.url, f"{capture.time:%Y-%m}") for capture in readable})
        assert timeline_of(period, policy, by_month=True).pages == months
        pick = max if sort == "newest" else min
        times = [pick(capture.time for capture in readable if capture.url == url) for url in urls]
        by_date = list(all_hits(f"besedilo {period}", policy, sort=sort))
        assert [hit.capture.time for hit in by_date] == sorted(times, reverse=sort == "newest")
        assert search(f"besedilo {period}", policy, sort=sort, limit=3, offset=1).hits == by_date[1:4]
        by_title = archive.search(f"zapisnik {period}", viewer)
        urls = {capture.url for capture in listed}
        assert (by_title.total, set(by_title.urls)) == (len(urls), urls)
        for hit in by_title.hits:
            assert hit.capture in listed
            assert hit.readable == bool(hit.snippet.text) == (hit.capture in readable)

    agree()


def test_closed_text_cannot_be_probed_by_exclusion_spelling_help_or_facets(archive, engine):
    archive.add_records(page("open", "Javna novica o tajnici.", title="Novica"))
    archive.add_records(
        page("record", "Zaupna pogodba.", title="Novica"), page("https://skrito.example/", "Tajnicama.")
    )
    archive.add_records(page("open", "Javna novica o tajnici.", title="Novica"), collection="Osnutek", unpublished=True)
    assert archive.search("pogodab").suggestion == "pogodba"
    assert archive.search("tajnicamaa").suggestion == "tajnicama"
    rule = add_rule("url", "https://primer.example/record", "record_only")
    add_rule("domain", "skrito.example", "hide")
    assert names(archive.search("pogodba OR text:pogodba")) == []
    assert sorted(names(archive.search("novica -pogodba"))) == ["open", "record"]
    assert archive.search("pogodab").suggestion is archive.search("tajnicamaa").suggestion is None
    assert archive.search("https://skrito.example/").address is None
    results = archive.search("")
    assert (counts(results, "site"), counts(results, "collection")) == ({"primer.example": 2}, {"main": 2})
    remove_rule(rule)
    assert names(archive.search("pogodba")) == ["record"]


def test_a_capture_made_private_is_not_shown_even_before_the_index_hears_of_it(archive, reader):
    capture = archive.add("https://primer.example/a", html("Zima."))
    Capture.objects.filter(id=capture.id).update(owner=reader)
    assert archive.search("zima").hits == []


def test_thousands_of_rules_fit_in_one_query(archive, engine):
    archive.add_records(*(page(f"https://s{number}.example/stran{number}x", "Zima.") for number in (1, 2, 3, 9000)))
    targets = {
        "domain": "s{0}.example",
        "prefix": "http://s{0}.example/stran{0}",
        "url": "http://s{0}.example/stran{0}x",
    }
    Rule.objects.bulk_create(
        Rule(scope=scope, target=target.format(number), effect="hide")
        for first, (scope, target) in enumerate(targets.items())
        for number in range(first, 2_400, 3)
    )
    assert archive.search("zima").total == 1
