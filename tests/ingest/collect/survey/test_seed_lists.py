import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.collect.survey.domains import domain_of
from ingest.collect.survey.seed_lists import read_domains
from ingest.exceptions import Refusal

DOMAINS = ["prva.example", "xn--ebela-gya.example", "tretja.example"]


@pytest.mark.parametrize(
    "data",
    [
        "prva.example\nčebela.example\ntretja.example\n",
        "Seznam domen, december 2026\n\n  PRVA.Example \r\nwww.čebela.example.\r\n\r\n"
        "#stara.example\r\ntretja.example # nova\r\nprva.example",
        "https://www.prva.example/novice?a=1\nhttp://xn--ebela-gya.example/\n*.tretja.example",
        "prva.example, čebela.example, tretja.example",
        "Naziv;Spletna stran;E-pošta\nPrva d.o.o.;prva.example;a@b.example\n"
        "Čebelarji;čebela.example;\n;;\nZadnja.si;tretja.example;".encode("cp1250"),
        "1\tPrva d.o.o.\tprva.example\n2\tinfo@x.example\tčebela.example\n3\t12.5\ttretja.example".encode("utf-16"),
        '\ufeff"DOMAIN","since"\n"prva.example",2001\n"čebela.example",2002\n"tretja.example",2003'.encode(),
        "1. prva.example\n2. čebela.example\n3. tretja.example",
        "Domene pod gov.si\nprva.example\nčebela.example\ntretja.example",
    ],
)
def test_a_list_is_read_however_it_was_saved(data):
    listed = read_domains(data)
    assert (list(map(domain_of, listed.starts)), listed.faults) == (DOMAINS, [])


def test_a_bad_line_is_named_and_the_rest_is_kept():
    listed = read_domains("prva.example\nni domena\nftp://x.example\ntretja.example")
    assert listed.starts == ["http://prva.example/", "http://tretja.example/"]
    assert [fault[:6] for fault in listed.faults] == ["Line 2", "Line 3"]


@pytest.mark.parametrize(("data", "cause"), [("", "names no domain"), (b"PK\x03\x04", "save it as CSV")])
def test_what_is_no_list_is_refused(data, cause):
    with pytest.raises(Refusal, match=cause):
        read_domains(data)


@given(st.text('ab.:/@#;," \n\t[]%č1-*\0', max_size=60))
def test_any_text_gives_home_pages_or_a_refusal(text):
    try:
        assert all(start.startswith("http://") and start.count("/") == 3 for start in read_domains(text).starts)
    except Refusal as refusal:
        assert str(refusal)


@pytest.mark.parametrize(
    ("data", "domains"),
    [
        ("Naziv;Splet\nM.Novak;beta.example", ["beta.example"]),
        ("Kdo;Kje\nM.Novak;beta.si\nJ.Kos;Kranj;gama.si", ["beta.si", "gama.si"]),
        ("Knjižnica prva.si\nMuzej druga.si", ["prva.si", "druga.si"]),
        ("Spletna stran;prva.si\nBlog;druga.si", ["prva.si", "druga.si"]),
        ("prva.si\nurl\ndruga.si", ["prva.si", "druga.si"]),
    ],
)
def test_no_name_is_taken_for_a_domain_and_no_first_domain_for_a_heading(data, domains):
    assert list(map(domain_of, read_domains(data).starts)) == domains


def test_a_first_line_is_never_dropped_silently():
    assert read_domains("prva,si\ndruga.si").faults == ["Line 1 names no domain: “prva,si”"]
    [title] = read_domains("Muzej prva.si\ndruga.si").skipped
    assert title.message == "Line 1 was read as a title: “Muzej prva.si”"
