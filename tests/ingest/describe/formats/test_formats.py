import io
from datetime import UTC, datetime

import pymarc
import pyoxigraph
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.describe.formats.export_record import ExportRecord
from ingest.describe.formats.marc21 import non_filing
from ingest.describe.formats.registry import FORMATS
from ingest.metadata.statements import UDC, Element, Source, Statement
from tests.schemas import valid

VALUES = {
    "title": "The Čebela", "creator": "Ana Novak", "contributor": "Zavod za čebele", "publisher": "Založba",
    "date": "2019-12-25", "language": "en-GB", "description": "O čebelah.",
}  # fmt: skip


def entry(*more, **facts):
    statements = [Statement(Element(name), value, Source.META) for name, value in VALUES.items()]
    classes = [
        Statement(Element.SUBJECT, "638.1(497.4)", Source.LIBRARIAN, UDC, edition="2011"),
        Statement(Element.SUBJECT, "595.7", Source.CLASSIFIER, UDC),
        Statement(Element.SUBJECT, "čebele", Source.LIBRARIAN, uri="https://gesla.example/1"),
    ]
    known = {
        "id": "a" * 20,
        "archived_at": "https://arhiv.example/p/7K3M-Q9XA",
        "changed_at": datetime(2024, 3, 1, tzinfo=UTC),
    }
    return ExportRecord("https://a.example/", [*statements, *classes, *more], **known, **facts)


def written(name, *entries):
    return b"".join(FORMATS[name].write(entries))


def loaded(name, exported):
    [record] = pymarc.MARCReader(written(name, exported), force_utf8=True)
    return record


def test_marc_21_has_what_a_catalogue_needs():
    record = loaded("marc21", entry(approved=True, number="(SI)77"))
    assert {"001", "006", "007", "008", "040", "264", "336", "337", "338", "588"} <= {
        field.tag for field in record.fields
    }
    assert [len(record[tag].data) for tag in ("006", "007", "008")] == [18, 14, 40]
    assert (str(record.leader)[5:10], record["008"].data[:15], record["008"].data[35:38]) == (
        "nam a",
        "240301s2019    ",
        "eng",
    )
    assert [str(field) for field in record.get_fields("035", "080", "100", "245", "500", "650", "710")] == [
        r"=035  \\$a(SI)77",
        r"=080  \\$a638.1(497.4)$22011",
        r"=100  1\$aNovak, Ana$4aut",
        r"=245  14$aThe Čebela$cAna Novak",
        r"=650  \4$ačebele$0https://gesla.example/1",
        r"=710  2\$aZavod za čebele$4ctb",
    ]
    assert record["856"]["u"].endswith("/p/7K3M-Q9XA")


def test_a_site_is_an_integrating_resource_and_a_draft_says_so():
    record = loaded("marc21", entry(is_site=True))
    fixed = record["008"].data
    assert (record.leader[7], record.leader[17], fixed[6:15], fixed[21], fixed[34], len(fixed)) == (
        "i",
        "5",
        "c20199999",
        "w",
        "2",
        40,
    )
    assert record["500"]["a"].startswith("Draft record")


def of_type(name, **facts):
    return loaded("marc21", entry(Statement(Element.TYPE, name, Source.LIBRARIAN), **facts))


@pytest.mark.parametrize(
    ("name", "record_type", "content", "positions", "file_types"),
    [
        ("Text", "a", "txt", {23: "o"}, ["d"]),
        ("MovingImage", "g", "tdi", {18: "-", 23: " ", 29: "o", 33: "v"}, ["c"]),
        ("StillImage", "k", "sti", {18: "n", 23: " ", 29: "o", 33: "i", 34: "n"}, ["c"]),
        ("Sound", "i", "snd", {20: "n", 23: "o", 33: "n"}, ["h"]),
        ("Dataset", "m", "cod", {23: "o", 26: "|"}, []),
        ("Software", "m", "cop", {23: "o", 26: "b"}, []),
    ],
)
def test_the_leader_and_the_coded_data_agree_with_the_content_type(name, record_type, content, positions, file_types):
    record = of_type(name)
    fixed = record["008"].data
    assert (record.leader[6], record["336"]["b"], len(fixed), fixed[35:38]) == (record_type, content, 40, "eng")
    assert {at: fixed[at] for at in positions} == positions
    assert [field.data[9] for field in record.get_fields("006")] == file_types


def test_a_site_of_films_says_in_006_that_it_is_updated():
    record = of_type("MovingImage", is_site=True)
    [_file, continuing] = (field.data for field in record.get_fields("006"))
    assert (str(record.leader)[6:8], record["008"].data[6], record["008"].data[29]) == ("gi", "c", "o")
    assert (len(continuing), continuing[0], continuing[4], continuing[6], continuing[17]) == (18, "s", "w", "o", "2")


def test_marc_21_claims_nothing_that_is_not_known():
    languages = [Statement(Element.LANGUAGE, tag, Source.META) for tag in ("en-US", "sl")]
    record = loaded("marc21", entry(*languages, is_site=True))
    government = record["006"].data[11] + record["008"].data[28]
    assert (government, record["007"].data[3], record["008"].data[18:20]) == ("||", "|", "uu")
    assert str(record["041"]) == r"=041  \\$aeng$aslv"
    assert [str(of_type(name)["655"]) for name in ("Text", "blog")] == [r"=655  \7$aText$2dct", r"=655  \4$ablog"]


@pytest.mark.parametrize(("scheme", "indicator"), [("https", "4"), ("ftp", "1"), ("gopher", " ")])
def test_the_access_method_is_that_of_the_address(scheme, indicator):
    assert tuple(loaded("marc21", ExportRecord(f"{scheme}://a.example/", []))["856"].indicators) == (indicator, "0")


def test_unimarc_has_its_own_fields():
    record = loaded("unimarc", entry())
    assert (str(record.leader)[5:10], str(record.leader)[20:]) == ("nam0 ", "450 ")
    assert (len(record["100"]["a"]), record["100"]["a"][8:13], record["100"]["a"][26:28]) == (36, "d2019", "50")
    assert (record["101"]["a"], record["200"]["a"], record["700"]["b"]) == ("eng", "The Čebela", "Ana")
    assert [(field["a"], field["v"]) for field in record.get_fields("675")] == [("638.1(497.4)", "2011")]
    assert record["856"]["u"].endswith("/p/7K3M-Q9XA")


@pytest.mark.parametrize(
    ("title", "language", "skipped"),
    [
        ("A Tale", "en", 2),
        ("A je to", "sl", 0),
        ("»Der Spiegel«", "de", 5),
        ("L’Équipe", "fr", 2),
        ("Theatre", "en", 0),
    ],
)
def test_an_initial_article_is_not_filed(title, language, skipped):
    assert non_filing(title, language) == skipped


@pytest.mark.parametrize("name", ["marc21", "unimarc"])
def test_a_record_too_long_for_iso_2709_loses_its_last_notes_and_still_loads(name):
    long = entry(*(Statement(Element.DESCRIPTION, f"{number}{'語' * 5000}", Source.META) for number in range(40)))
    assert len(written(name, long)) <= 99_999
    assert loaded(name, long)["856"]


@settings(max_examples=25)
@given(st.sampled_from(Element), st.text("a<&\"'\\ %[\x00\x0b\x1e\x1f\n\x85\u2028\ufffe", min_size=1), st.booleans())
def test_any_value_stays_text_in_every_format(element, text, as_address):
    value = f"https://a.example/{text}" if as_address else text
    exported = ExportRecord(
        f"https://a.example/{text}", [Statement(element, value, Source.META, uri="urn:x:{a|b}")], id="a"
    )
    for name in ("oai_dc", "marcxml", "unimarcxml"):
        valid(written(name, exported))
    assert loaded("marc21", exported)["001"].data == loaded("unimarc", exported)["001"].data == "a"
    syntaxes = pyoxigraph.RdfFormat
    for name, syntax in (("turtle", syntaxes.TURTLE), ("ntriples", syntaxes.N_TRIPLES), ("rdfxml", syntaxes.RDF_XML)):
        assert len(list(pyoxigraph.parse(io.BytesIO(written(name, exported)), syntax))) == 3 * len(exported.statements)


@pytest.mark.parametrize(
    ("name", "tags", "fields"),
    [
        (
            "marc21",
            ("100", "110", "700", "710", "720"),
            [
                r"=110  2\$aRačunsko sodišče$4aut",
                r"=700  1\$aZupan Horvat, Mojca$4aut",
                r"=710  2\$aTransparency International$4aut",
                r"=710  2\$aMercator, d. o. o.$4ctb",
                r"=720  \\$aM. K.$4aut",
            ],
        ),
        (
            "unimarc",
            ("700", "701", "710", "711", "712", "730"),
            [
                r"=701  \1$aZupan Horvat$bMojca$4070",
                r"=710  02$aRačunsko sodišče$4070",
                r"=711  02$aTransparency International$4070",
                r"=712  02$aMercator, d. o. o.$4570",
                r"=730  0\$aM. K.$4070",
            ],
        ),
    ],
)
def test_bodies_and_people_have_their_own_headings(name, tags, fields):
    creators = ("Računsko sodišče", "Mojca Zupan Horvat", "Transparency International", "M. K.")
    statements = [Statement(Element.CREATOR, creator, Source.META) for creator in creators]
    statements.append(Statement(Element.CONTRIBUTOR, "Mercator, d. o. o.", Source.META))
    record = loaded(name, ExportRecord("https://a.example/", statements))
    assert list(map(str, record.get_fields(*tags))) == fields
    assert name == "unimarc" or record["245"].indicator1 == "1"
