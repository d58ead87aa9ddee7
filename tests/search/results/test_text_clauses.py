"""Finding and ranking by words, on every engine."""

from tests.search.pages import found, names, page

ENGLISH = "The children were walking through the old libraries of the city, and they have been reading there all day."
TURKISH = "İstanbul'da kitapları okuyan çocuklar bugün çok mutluydu ve öğretmenleri onlara IŞIK hakkında bilgi verdi."
GERMAN = "Die Kinder spielen heute mit ihren Freunden vor den alten Häusern, weil das Wetter so schön ist."


def test_any_form_finds_every_form_with_or_without_carons(archive, engine):
    archive.add_records(
        page("a", "Njegova elokvenca je znana."),
        page("b", "Ponašali so se z elokvencami."),
        page("c", "Lutkovno gledališče vabi."),
        page("d", "Človek je prišel."),
        page("e", "Stara stran o gledaliscu brez streh."),
        page("f", "V kotu stoji koš."),
        page("g", "Ostal je kos kruha."),
        page("en", ENGLISH),
        page("tr", TURKISH),
        page("de", GERMAN),
        page("ja", "東京都の図書館は今日も開いています。"),
        page("long", f"{'x' * 40_000} preživela"),
    )
    expected = {
        "elokvenci": "a b",
        "ELOKVENCAMI": "a b",
        "gledaliscu": "c e",
        "gledališču": "c e",
        "gledalis\u030cc\u030cih": "c",
        "gleda\xadlišča": "c",
        "lutkovna gledalisca": "c",
        "ljudje": "d",
        "cloveka": "d",
        "koš": "f",
        "kos": "f g",
        "child library": "en",
        "kitap istanbul ışık": "tr",
        "isik cocuk": "tr",
        "haus kind": "de",
        "図書館": "ja",
        "東": "ja",
        "preživeti": "long",
        "neznanka": "",
    }
    assert found(archive, expected) == expected


def test_the_query_language(archive, engine):
    archive.add_records(
        page("a", "Stara mestna knjižnica stoji ob reki.", title="Knjižnica"),
        page("b", "V mestni hiši je nova velika knjižnica.", title="Hiša"),
        page("c", "Knjižnice mestnih občin in e-uprava.", rest="Piškotki"),
        page("d", "Reka teče mimo uprave, točka e."),
    )
    expected = {
        "mestna knjižnica": "a b c",
        "mestna AND +knjižnica": "a b c",
        '"mestne knjižnice"': "a",
        '"mestne knjiznice"': "a",
        "»mestna knjižnica«": "a",
        "„mestna knjižnica“": "a",
        "“mestna knjižnica”": "a",
        '"mestna knjižnica': "a",
        '"je nova velika knjižnica"': "b",
        '"mestna knjižnica"~0': "a c",
        '"mestna knjižnica"~3': "a c",
        '"mestna knjižnica"~4': "a b c",
        '"knjižnica mestna"~4': "a b c",
        '"reka stara knjižnica"~4': "a",
        '"reka stara knjižnica"~3': "",
        '"reka reka"~2': "a d",
        "hiša OR reka": "a b d",
        "knjižnica hiša OR reka": "a b",
        "(knjižnica hiša) OR reka": "a b d",
        "knjižnica (hiša OR občina": "b c",
        "knjižnica -hiša": "a c",
        "knjižnica NOT hiša": "a c",
        'knjižnica -"mestna knjižnica"': "b c",
        "knjižnica -(hiša OR reka)": "c",
        "-knjižnica": "d",
        "hiša OR -knjižnica": "b d",
        "knjiž*": "a b c",
        "obci*": "c",
        "=knjižnice": "c",
        "=knjiznice": "c",
        "=knjižnici": "",
        '="mestni hiši"': "b",
        '="mestna hiša"': "",
        "e-uprava": "c",
        "title:knjižnice": "a",
        "title:(hiša OR reka)": "b",
        "title:knji*": "a",
        "title:=hiše": "",
        "piškotek": "c",
        "text:piškotek OR text:hiša": "b",
        'text:"mestne knjižnice"': "a",
        "": "a b c d",
        "main:reka* {a TO z} [x] ^2 \\": "",
    }
    assert found(archive, expected) == expected


def test_the_exact_form_ranks_first_then_titles_then_text_then_menus(archive, engine):
    archive.add_records(
        page("menu", "Danes dežuje.", title="Vreme", rest="Čebelar"),
        page("text", "Naš čebelar dela.", title="Novice"),
        page("title", "Naš sosed dela.", title="Čebelar"),
        page("exact", "Dolgo smo se o vsem mogočem pogovarjali s čebelarjem.", title="Pogovor"),
    )
    assert names(archive.search("čebelarjem")) == ["exact", "title", "text", "menu"]
    assert names(archive.search("cebelarjem"))[0] == "exact"
    assert names(archive.search("čebelar")) == ["title", "text", "exact", "menu"]


def test_snippets_mark_the_forms_that_matched(archive):
    filler = "To je stavek brez pomena. " * 40
    text = f"Eno gledališče. {filler} Igrali so v lutkovnem gledališču &lt;b&gt; ob reki. {filler}"
    archive.add_records(page("a", text, title="Naslov", rest="Lutkovno gledališče Piškotki"))

    def marked(query):
        return [text for text, is_marked in archive.search(query).hits[0].snippet.parts if is_marked]

    snippet = archive.search("lutkovna gledalisca").hits[0].snippet
    assert snippet.text.startswith("Igrali so v lutkovnem gledališču <b> ob reki.")
    assert snippet.text.endswith("…")
    assert [snippet.text[start:end] for start, end in snippet.marks] == ["lutkovnem", "gledališču"]
    assert marked("lutk* =gledaliscu") == ["lutkovnem", "gledališču"]
    assert marked("reka -hiša") == ["reki"]
    assert marked("piškotek") == ["Piškotki"]
    assert archive.search("naslov").hits[0].snippet.text.startswith("Eno gledališče.")


def test_a_mistyped_word_gets_a_suggestion_from_the_archive(archive, engine):
    archive.add_records(page("a", "Prodaja nepremičnine v Ljubljani."), page("b", "Nakup nepremičnine."))
    suggestions = {
        "nepremicnnie": "nepremičnine",
        'Prodja "neprmičnne" site:primer.example': 'Prodaja "nepremičnine" site:primer.example',
        "nakup prodja": None,
        "nepremicnine": None,
        "xyzzyq": None,
    }
    assert {query: archive.search(query).suggestion for query in suggestions} == suggestions
