"""The reading `best`, on every engine."""

import json
import random

import pytest

from ingest.access import Policy
from ingest.access.rules import add_rule
from ingest.exceptions import Refusal
from search.results import leading_hits
from search.results.searcher import all_hits
from tests.search.pages import counts, names, page

STORY = (
    "Čebelarji so letos pridelali manj medu kot lani, ker je pozeba uničila akacijo. Zveza zato prosi državo za pomoč "
    "in opozarja, da bodo manjši pridelovalci brez nje opustili panje ter prodali vso opremo sosedom."
)


def filler(seed, words=40):
    chance = random.Random(seed)
    return " ".join("".join(chance.choices("bdgklmnprtv", k=3)) + "ot" for _ in range(words))


def best(archive, query, **options):
    return archive.search(query, match="best", **options)


def test_a_question_finds_what_fits_and_one_common_word_fills_no_count(archive, engine):
    archive.add_records(
        page("both", "Potni list podaljšate na upravni enoti."),
        page("two", "Potni list ste izgubili."),
        page("rare", "Podaljšanje? Vozniško dovoljenje podaljšate tukaj."),
        *(page(f"common{at}", f"List {filler(at)}.") for at in range(12)),
    )
    results = best(archive, "Kako podaljšam potni list?")
    missing = {name: hit.missing for name, hit in zip(names(results), results.hits, strict=True)}
    assert (names(results)[0], missing) == ("both", {"both": [], "two": ["podaljšam"], "rare": ["potni", "list"]})
    assert (results.total, counts(results, "site"), results.with_all_words) == (3, {"primer.example": 3}, 0)
    assert archive.search("Kako podaljšam potni list?").total == best(archive, "qwzx vbnm").total == 0
    assert best(archive, "list").total == 14
    binding = [
        '"potni list" izgubiti enota',
        "+potni podaljšam",
        "potni AND list sneg",
        "title:list potni",
        "potni -list",
    ]
    assert [sorted(names(best(archive, query))) for query in binding] == [["both", "two"]] * 3 + [[], []]


def test_a_phrase_inside_a_question_outranks_one_rare_word(archive, engine):
    archive.add_records(
        page("rare", f"Podaljšala je ukrep. {filler(1, 20)}"),
        *(page(f"phrase{at}", f"Potni list. {filler(at + 2, 20)}") for at in range(3)),
        *(page(f"other{at}", filler(at + 5, 20)) for at in range(2)),
    )
    assert names(best(archive, "kako podaljšam potni list"))[-1] == "rare"


def test_a_function_word_is_told_from_the_word_that_it_spells(archive):
    archive.add_records(
        page("permanent", f"Prijava stalnega prebivališča. {filler(1)}"),
        page("other", "Prebivališče ptic. Ptice tam gnezdijo."),
        page("annex", "Annex two: the work permit.", title="Permit"),
    )
    lacking = {
        "ali ptice stalno gnezdijo": [],
        "how do I work": [],
        "I work": [],
        "annex I": ["I"],
    }
    assert {query: best(archive, query).hits[0].missing for query in lacking} == lacking
    results = best(archive, "stalno prebivališče")
    assert (names(results), [hit.missing for hit in results.hits]) == (["permanent", "other"], [[], ["stalno"]])
    assert results.with_all_words == archive.search("stalno prebivališče").total


def test_a_pasted_paragraph_is_a_query(archive, engine):
    archive.add_records(*(page(str(at), filler(at, 600)) for at in range(4)))
    paragraph = " ".join(filler(2, 600).split()[50:550])
    assert names(best(archive, paragraph))[0] == "2"
    with pytest.raises(Refusal, match="at most"):
        archive.search(paragraph)
    with pytest.raises(Refusal, match="10000 characters"):
        best(archive, paragraph * 4)


def test_the_phrase_and_the_title_outrank_a_menu_and_a_name_finds_its_home_page(archive, engine):
    archive.add_records(
        page("menu", "Akcija.", rest="Pralni stroji " * 9),
        page("apart", f"Pralni prašek. {filler(1)} Stroj."),
        page("phrase", f"Pralni stroj. {filler(2)} Prašek."),
        page("title", filler(3), title="Pralni stroj"),
        page("https://muzej.example/", "Dobrodošli.", title="Domov | Tehniški muzej"),
        *(page(f"https://muzej.example/{at}", "Tehniški muzej. " * 5, title="Tehniški muzej") for at in range(3)),
    )
    for match in ("best", "all"):
        assert names(archive.search("pralni stroj", match=match)) == ["title", "phrase", "apart", "menu"]
        assert names(archive.search("tehniski muzej", match=match))[0] == "https://muzej.example/"


def test_copies_fold_sites_take_turns_and_an_export_has_the_same_order(archive, engine, monkeypatch):
    monkeypatch.setattr(leading_hits, "LEADING", 12)
    archive.add_records(
        *(page(f"https://novice{at}.example/med", f"{STORY} Vir {at}.", title="Manj medu") for at in range(3)),
        *(page(str(at), f"Med in čebelarji, med. {filler(at, 20)}", title="Čebelarji in med") for at in range(20)),
        page("https://mala.example/a", f"Med. {filler(99, 200)} Čebelar."),
    )
    screens = [best(archive, "čebelarji medu", offset=offset) for offset in (0, 10, 20)]
    first = screens[0].hits
    assert (screens[0].total, screens[0].folded) == (24, 2)
    assert [len(hit.duplicates) for hit in first if "novice" in hit.url] == [2]
    assert "https://mala.example/a" in screens[0].urls
    assert [hit.document.site for hit in first if hit.more_on_site] == ["primer.example"]
    exported = list(all_hits("čebelarji medu", Policy.load(), match="best"))
    assert [hit.url for hit in exported] == [url for screen in screens for url in screen.urls]
    assert len({hit.url for hit in exported}) == 22
    assert [hit.score for hit in exported] == sorted((hit.score for hit in exported), reverse=True)
    assert len(archive.search("čebelarji medu", limit=50).hits) == 24


def test_a_closed_text_neither_ranks_nor_folds_nor_tells_its_words(archive, engine):
    archive.add_records(page("open", STORY, title="Manj medu"), page("closed", STORY, title="Manj medu"))
    add_rule("url", "https://primer.example/closed", "record_only")
    hits = best(archive, "medu pozeba").hits
    assert [(hit.url[-4:], hit.missing, hit.duplicates) for hit in hits] == [("open", [], []), ("osed", ["pozeba"], [])]


def test_spelling_help_leaves_alone_a_query_that_found_what_it_says(archive):
    archive.add_records(page("a", "Pravica do pozabe."), *(page(str(at), "Pravica do porabe.") for at in range(15)))
    for match in ("best", "all"):
        assert archive.search("pravica do pozabe", match=match).suggestion is None
        assert archive.search("pravica do porabbe", match=match).suggestion == "pravica do porabe"


def test_the_portal_reads_best_and_the_api_all_and_each_says_so(archive, client):
    archive.add_records(page("both", "Potni list."), page("one", "Potni nalog."))
    screen = client.get("/search", {"q": "potni list"})
    assert (screen.context["results"].total, "<s>list</s>" in screen.text) == (2, True)
    assert client.get(screen.context["other_reading"]).context["results"].total == 1
    answers = [client.get("/api/v1/search", {"q": "potni list"} | asked).json() for asked in ({}, {"match": "best"})]
    assert [(answer["match"], answer["total"]) for answer in answers] == [("all", 1), ("best", 2)]
    lines = client.get("/search/export.jsonl", {"q": "potni list"}).getvalue().splitlines()
    assert [(row["match"], row["missing"]) for row in map(json.loads, lines)] == [("best", []), ("best", ["list"])]
    assert client.get("/search/advanced", {"all_words": "potni list"}).url.endswith("match=all")
