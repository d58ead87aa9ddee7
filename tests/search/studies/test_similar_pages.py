import io
import json

import pytest
from django.core.management import call_command

from ingest.access import Policy, viewer_for
from ingest.access.rules import add_rule
from ingest.exceptions import Refusal
from search.studies.corpus import Corpus
from search.studies.similar_pages import MAX_PASTED, document_at, similar_to_document, similar_to_text
from search.studies.sites import related_sites, site_table
from tests.topics import page, pages_on, text_on


def like(url, policy=None, **options):
    policy = policy or Policy.load()
    return similar_to_document(document_at(url, policy), policy, **options).hits


def test_the_nearest_pages_come_with_the_words_that_explain_them(archive, engine):
    archive.add_records(*pages_on("čebele", "med.si", 4), *pages_on("kolesa", "kolo.si", 4))
    hits = like(" MED.si/0 ")
    assert {hit.url for hit in hits[:3]} == {f"https://med.si/{number}" for number in (1, 2, 3)}
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert hits[0].words[0] == "čebela" and 0.5 < hits[0].score < 1 and len(hits[0].timestamp) == 14
    assert not any("jedilnik" in hit.words for hit in hits)
    pasted = similar_to_text("Kolesarji so s\0 kolesi \ud800 dirkali po klancih.", Policy.load(), 2).hits
    assert [hit.url[:15] for hit in pasted] == ["https://kolo.si"] * 2


def test_a_library_item_that_shares_one_chance_word_is_not_offered(archive, tmp_path, client):
    document = archive.add("https://med.si/", f"<p>{text_on('čebele')} Pomlad.</p>").document
    item = {"url": "https://dlib.example/1", "title": "Dirka", "text": f"{text_on('kolesa')} Čebela. Pomlad."}
    (tmp_path / "items.jsonl").write_text(json.dumps(item))
    call_command("outside", str(tmp_path / "items.jsonl"), "--collection", "dLib", stdout=io.StringIO())
    assert "Related in the library" not in client.get(f"/documents/{document.id}/similar").text
    assert [found.url for found in similar_to_text(text_on("kolesa", 1), Policy.load()).library] == [item["url"]]


def test_versions_and_copies_fold_away(archive, engine):
    own, other = text_on("čebele", 0), text_on("čebele", 1)
    archive.add_records(
        page("https://med.si/0", text_on("čebele", 2), time="2018"),
        page("https://med.si/0", own, time="2020"),
        page("https://mirror.si/0", f"{own} Natisni"),
        page("https://a.si/1", other, time="2018"),
        page("https://a.si/1", f"{other} popravek", time="2020"),
        page("https://b.si/1", other),
    )
    assert [(hit.url[-5:], hit.copies) for hit in like("https://med.si/0")] == [(".si/1", 1)]
    assert similar_to_text(own, Policy.load()).hits[0].score == pytest.approx(1, abs=0.02)


def test_many_copies_do_not_crowd_out_a_real_neighbour(archive):
    copies = [page(f"https://mirror.si/{number}", text_on("čebele")) for number in range(130)]
    archive.add_records(*copies, page("https://med.si/", text_on("čebele", 1)))
    assert [hit.url for hit in like("https://mirror.si/0")] == ["https://med.si/"]


def test_closed_pages_are_neither_offered_nor_compared(archive, engine, reader):
    archive.add_records(*pages_on("čebele", "med.si", 2), *pages_on("čebele", "blocked.si", 1, 2))
    archive.add_records(*pages_on("čebele", "record.si", 1, 3))
    archive.add_records(*pages_on("čebele", "private.si", 1, 4), owner=reader)
    add_rule("domain", "blocked.si", "block", reason="Court order.")
    add_rule("domain", "record.si", "record_only")
    assert [hit.url for hit in like("med.si/0")] == ["https://med.si/1"]
    assert len(like("med.si/0", Policy.load(viewer_for(reader)))) == 2
    assert related_sites(Corpus(Policy.load()), "med.si").related == []
    assert related_sites(Corpus(Policy.load()), "record.si").related == []
    assert site_table(Corpus(Policy.load()), "").sites == ["med.si"]
    with pytest.raises(Refusal, match="no readable text"):
        like("record.si/3")


def test_sites_on_one_subject_are_related(archive, engine):
    archive.add_records(*pages_on("čebele", "med.si", 4), *pages_on("čebele", "panj.si", 3, 4))
    archive.add_records(*pages_on("kolesa", "kolo.si", 2), page("https://prazna.si/", ""))
    nearest = related_sites(Corpus(Policy.load()), "med.si").related[0]
    assert (nearest.site, nearest.words[0]) == ("panj.si", "čebela")
    table = site_table(Corpus(Policy.load()), "collection:main", 3)
    assert (table.sites, table.all_sites) == (["med.si", "panj.si", "kolo.si"], 4)
    assert table.scores[0][0] == 1 and table.scores[0][1] == table.scores[1][0] > 0.7 > 0.1 > table.scores[0][2]


def test_a_page_without_text_has_no_neighbours(archive):
    archive.add("https://prazna.si/", "<p>in</p>")
    assert like("prazna.si") == []


@pytest.mark.parametrize(("text", "limit", "cause"), [("in ali 12", 10, "no nouns"), ("panj", 0, "from 1 to 100")])
def test_what_cannot_be_compared_is_refused(db, text, limit, cause):
    with pytest.raises(Refusal, match=cause):
        similar_to_text(text, Policy.load(), limit)
    with pytest.raises(Refusal, match="at most"):
        similar_to_text("x" * (MAX_PASTED + 1), Policy.load())
