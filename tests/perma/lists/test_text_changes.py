import random

import pytest

from perma.lists.pinpoints import PinpointedAddress, split_address
from perma.lists.text_changes import PageBody, compare
from tests.source_lists import FIRST, SECOND, law


def compared(old, new, quotes=(), type="text/html; charset=utf-8"):
    return compare(*(PageBody(text.encode(), "https://example.si/zakon", type) for text in (old, new)), quotes)


def within(line):
    return law(second=f"{SECOND}</p><p>{line}")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Danes je ponedeljek, 5. marca 2024", "Danes je sreda, 17. junija 2026"),
        ("Last updated on March 5, 2024 at 10:30 am", "Last updated on June 17, 2026 at 1:05 pm"),
        ("Page generated 2024-03-05T10:30:00Z", "Page generated 2026-06-17T01:05:09Z"),
        ("5. 3. 2024 ob 10.30", "17. 6. 2026 ob 8.05"),
        ("Ana Novak | pred 5 minutami", "Ana Novak | pred 2 letoma"),
        ("Ana Novak · Updated 5. 3. 2024", "Ana Novak · Updated 17. 6. 2026"),
        ("Število ogledov: 1.204", "Število ogledov: 98.311"),
        ("12 comments", "1,204 comments"),
        ("© 2024 Uradni list", "© 2026 Uradni list, d. o. o."),
        ('<a href="/1">Vlada o proračunu</a>', '<a href="/2">Najbolj brano: vreme</a>'),
        ("Tako »piše« v za\u00adkonu.", "Tako “piše” v</p><p>zakonu"),
    ],
)
def test_clocks_counters_teasers_and_typography_are_no_change(old, new):
    assert not compared(within(old), within(new)).changed


def test_another_menu_banner_and_footer_are_no_change():
    def around(item, footer):
        menu = f"<nav><ul><li><a href=/>Domov</a><li><a href=/x>{item}</a></ul></nav>"
        return law(around=f"{menu}<div><a href=/y>{item} v živo</a></div>") + f"<footer>{footer}</footer>"

    banner = "<div>Ta stran uporablja piškotke za boljšo izkušnjo.</div>"
    assert not compared(around("Novice", "Pišite nam"), around("Volitve", "Nov naslov") + banner).changed


@pytest.mark.parametrize(
    ("old", "new", "removed", "added"),
    [
        ("Rok za prijavo je 5. 3. 2024.", "Rok za prijavo je 5. 4. 2024.", "3.", "4."),
        ("Danes je umrlo 5 ljudi.", "Danes je umrlo 15 ljudi.", "5", "15"),
        ("Muzej je imel 500 obiskovalcev", "Muzej je imel 900 obiskovalcev", "500", "900"),
        ("Globa znaša 1.500 evrov.", "Globa znaša 15,00 evrov.", "1.500", "15,00"),
        ("Pritožba je dovoljena.", "Pritožba ni dovoljena.", "je", "ni"),
        ("1250", "1350", "1250", "1350"),
    ],
)
def test_one_changed_word_number_or_deadline_is_a_change(old, new, removed, added):
    (passage,) = compared(within(old), within(new)).passages
    assert [run for run in passage if run[0] != "="] == [("-", removed), ("+", added)]


def test_any_word_put_into_any_paragraph_is_found():
    chance, words = random.Random(1), f"{FIRST} {SECOND}".split()
    for _round in range(30):
        paragraphs = [chance.choices(words, k=20) for _paragraph in range(chance.randint(1, 30))]
        old = law(second="</p><p>".join(map(" ".join, paragraphs)))
        chance.choice(paragraphs).insert(chance.randint(0, 20), "nikoli")
        (passage,) = compared(old, law(second="</p><p>".join(map(" ".join, paragraphs)))).passages
        assert any(mark == "+" and "nikoli" in text for mark, text in passage)


def test_a_text_file_has_its_quotation_and_a_picture_only_its_bytes():
    text = compared(f"{FIRST}\n{SECOND}", f"{FIRST}\nČrtano.", ["pravico do … značaja", "20 delovnih"], "text/plain")
    assert (len(text.quotes_in_copy), text.quotes_in_live) == (2, {"pravico do … značaja"})
    assert [compared("a", other, type="image/png").changed for other in "ab"] == [False, True]


@pytest.mark.parametrize(
    ("address", "parts"),
    [
        ("a.si/z#clen-20", ("a.si/z", "clen-20")),
        ("a.si/z.pdf#page=3", ("a.si/z.pdf", "page=3")),
        ("<a.si/z#člen 2>", ("a.si/z", "člen%202")),
        ("a.si/#/clanek/7", ("a.si/#/clanek/7",)),
        ("a.si/#id_token=abc", ("a.si/#id_token=abc",)),
        ("a.si/z#uvod:~:text=pred-,ima%20pravico,organi", ("a.si/z", "uvod", "ima pravico … organi")),
    ],
)
def test_a_fragment_is_a_pinpoint_unless_it_chooses_the_page(address, parts):
    assert split_address(address) == PinpointedAddress(*parts)
