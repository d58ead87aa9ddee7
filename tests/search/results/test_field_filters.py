"""The operators that narrow a search, on every engine."""

import pytest

from ingest.archive.models import Document
from ingest.describe.records.record_values import set_classes
from ingest.exceptions import Refusal
from ingest.jobs.outbox import drain
from ingest.metadata.statements import UDC, Element, Source, Statement
from search.indexing.prefix_terms import udc_numbers
from tests import warcs
from tests.drafts import suggest_class
from tests.search.pages import counts, found, page
from tests.search.results.test_text_clauses import ENGLISH

LONG = "https://dolg.example/" + "abcdefghij" * 90


def test_sites_and_addresses(archive, engine):
    urls = {
        "home": "https://www.rtv.example/",
        "sport": "https://www.rtv.example/sport/",
        "ski": "https://rtv.example/sport/smu%C4%8Danje?b=2&a=1",
        "portal": "https://rtv.example/sportal",
        "radio": "http://radio.rtv.example/sport/novice_(1)",
        "other": "https://artv.example/sport",
        "bee": "https://xn--ebela-gya.example:8443/",
        "long": f"{LONG}x",
        "longer": f"{LONG}y",
    }
    archive.add_records(*(page(url, "Novice.") for url in urls.values()))
    expected = {
        "site:rtv.example": "home sport ski portal radio",
        "SITE: https://WWW.RTV.example/": "home sport ski portal radio",
        "site:radio.rtv.example": "radio",
        "site:rtv.example/sport": "sport ski portal radio",
        "site:rtv.example/sport/": "sport ski radio",
        "site:*.example -site:rtv.example": "other bee long longer",
        "site:artv.example OR site:čebela.example": "other bee",
        "site:čebela.example:8443": "bee",
        "host:www.rtv.example": "home sport ski portal",
        "url:rtv.example": "home",
        "url:rtv.example/sport": "sport",
        "url:rtv.example/sport/*": "sport ski",
        "url:smucanje": "ski",
        "(url:radio.rtv.example/sport/novice_(1))": "radio",
        f"url:{LONG}*": "long longer",
        f"url:{LONG}x*": "long",
        " http://RTV.example/sport/smučanje?a=1&b=2#vrh ": "ski",
        "rtv.example/sportal": "portal",
    }
    assert found(archive, expected) == {
        query: " ".join(sorted(urls[name] for name in wanted.split())) for query, wanted in expected.items()
    }
    assert archive.search("rtv.example/sportal").address == "http://rtv.example/sportal"
    assert archive.search("node.js").address is None


def test_dates_languages_types_and_collections(archive, engine):
    archive.add_records(
        page("eve", "Zima.", time="20191231233000"),
        page("christmas", "Zima.", time="20191225120000"),
        page("twice", "Zima.", time="20180101"),
        page("twice", "Zima.", time="20210101"),
        collection="Volitve 2022",
    )
    archive.add_records(
        page("english", ENGLISH), warcs.response("https://primer.example/txt", "Zima.", type="text/plain")
    )
    expected = {
        "from:2019 to:2019": "christmas eve",
        "from:25. 12. 2019 to:25.12.2019 zima": "christmas",
        "(from:2019-12-25 zima) to:20191225": "christmas",
        "from:2020 zima": "twice txt",
        "to:2018-01": "twice",
        "lang:en": "english",
        "lang:EN-gb OR type:TEXT": "english txt",
        "type:pdf": "",
        "collection:volitve-2022": "christmas eve twice",
        '-collection:"Volitve 2022"': "english txt",
    }
    assert found(archive, expected) == expected


def test_records_and_udc_classes(archive, engine):
    head = '<meta name="author" content="Ivan Cankar"><meta name="keywords" content="čebele, rdeče vino, grozdje">'
    archive.add_records(page("a", "Prvo.", head=head), page("b", "Cankar in čebele."), page("c", "Tretje."))
    a, b, _c = Document.objects.order_by("url")
    set_classes(a.resource, [Statement(Element.SUBJECT, "638.1(497.4):821.163.6", Source.LIBRARIAN, UDC)])
    suggest_class(b, "634")
    drain("index")
    expected = {
        "creator:cankarja": "a",
        'creator:"Ivan Cankar"': "a",
        "cankar": "a b",
        'subject:"rdeča vina"': "a",
        'subject:"vino grozdje"': "",
        "udc:6": "a b",
        "udc:63": "a b",
        "udc:638.1": "a",
        "udc:638.12": "",
        "udc:821.16": "a",
        "udc:497": "",
        "udc:633/635": "b",
        "udc-approved:63": "a",
        "udc-suggested:63": "b",
    }
    assert found(archive, expected) == expected
    assert counts(archive.search(""), "udc") == {"6": 2, "8": 1}


@pytest.mark.parametrize(
    ("notation", "numbers"),
    [("004.4", "0044"), ('[32+33](497.4)"19"', "32 33"), ("592/594", "592 593 594"),
     ("546.32/.34", "54632 54633 54634"), ("821.163.6-1", "8211636"), ("(497.4)", ""), ("=163.6", "")],
)  # fmt: skip
def test_a_notation_is_filed_under_its_main_numbers(notation, numbers):
    assert udc_numbers(notation) == numbers.split()


@pytest.mark.parametrize(
    ("query", "cause"),
    [("type:film", "html, pdf"), ("lang:klingonščina", "language code"), ("collection:nič", "no collection"),
     ("udc:abc", "not a UDC class"), ("site:http://[", "not a web address"), ("url:javascript://x", "Only http"),
     ("a*", "2 letters"), ('"a b c d e f g"~3', "6 words"), ('"' + "a " * 60 + '"', "50 words")],
)  # fmt: skip
def test_an_operator_that_cannot_be_used_is_refused_with_its_cause(archive, query, cause):
    archive.add_records(page("a", "Zima."))
    with pytest.raises(Refusal, match=cause):
        archive.search(query)
