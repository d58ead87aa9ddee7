import gzip

import pymarc
import pytest

from classify.udc.examples import all_examples
from tests import needs
from tests.subjects import json_lines

TITLE, CLASSES = "Čebele : življenje v panju", ("638.1(497.4)", "595.7")
LINE = json_lines([{"id": "1", "lang": "sl", "title": TITLE, "text": "", "udc": CLASSES}])


def marc(*fields):
    record = pymarc.Record(force_utf8=True)
    for tag, subfields in fields:
        record.add_field(pymarc.Field(tag, [" ", " "], [pymarc.Subfield(*pair) for pair in subfields.items()]))
    return record


MARC_21 = marc(
    ("041", {"a": "slv"}),
    ("080", {"a": "638.1", "x": "(497.4)", "2": "MRF"}),
    ("080", {"a": "595.7"}),
    ("245", {"a": "Čebele :", "b": "življenje v panju /", "c": "Ana Novak"}),
)
COMARC = marc(
    ("101", {"a": "slv"}),
    ("200", {"a": "Čebele", "e": "življenje v panju", "f": "Ana Novak"}),
    ("675", {"a": "638.1(497.4)", "c": "638"}),
    ("675", {"c": "595.7"}),
)


@pytest.mark.parametrize(
    "data",
    [
        LINE.encode(),
        LINE.replace("v panju", "v\u00a0panju").replace('"sl"', '"sl-SI"').encode(),
        gzip.compress(LINE.encode()),
        f"\r\n{LINE}\r\n".encode("utf-16"),
        f'title,udc\n{TITLE},"638.1(497.4), 595.7"\n'.encode(),
        f'Izvoz\n\nNaslov;Jezik;UDK\n{TITLE};SLV;"UDK 638.1 (497.4); 595.7"\n;;\n'.encode("cp1250"),
        f"udc\ttitle\n638.1(497.4)\t{TITLE}\n595.7\t{TITLE}\n".encode(),
        MARC_21.as_marc(),
        pymarc.record_to_xml(MARC_21, namespace=True),
        COMARC.as_marc() + b"\r\n",
        # The spaces keep the fields' lengths.
        COMARC.as_marc()
        .replace("Čebele".encode(), b"\xc8ebele ")
        .replace("življenje v panju".encode(), b" \x9eivljenje v panju"),
        b"<collection>" + pymarc.record_to_xml(COMARC) + b"</collection>",
    ],
    ids=lambda data: str(len(data)),
)
def test_every_format_gives_the_same_record(udc, data):
    assert udc("import", data).json["records"] == 1
    [record] = all_examples()
    assert (record.text.title, record.language, record.notations) == (TITLE, "sl", CLASSES)


def test_real_marc_files_are_read(udc):
    done = udc("import", *sorted(needs.shared_data("udc/marc").iterdir())).json
    assert (done["records"], done["skipped"]) == (9, 2)
    assert any("mühimme" in record.text.title for record in all_examples())


def test_a_bad_line_or_file_is_named_and_the_rest_is_imported(udc, tmp_path):
    lines = '{"title": \n' + LINE + json_lines([{"title": 5, "udc": ["63"]}, {"title": "Panj", "udc": ["bees"]}])
    damaged = b"00100" + b"x" * 30 + b"\x1e\x1d" + marc(("080", {"a": "79"}), ("245", {"a": "Igre"})).as_marc()
    done = udc("import", lines.encode(), tmp_path / "missing.csv", damaged, status=1).json
    assert done["records"] == 2
    assert [error["line"] for error in done["errors"]] == [1, 3, 4, None, 1]


def test_a_malformed_notation_still_gives_its_leading_number(udc):
    assert (
        udc("import", json_lines([{"title": "Tek", "udc": ["796.4(497", "6411/642"]}]).encode()).json["shortened"] == 2
    )
    assert all_examples()[0].notations == ("796.4", "641.1")


def test_importing_twice_doubles_nothing_and_replace_forgets(udc):
    assert [udc("import", LINE.encode()).json["new"] for _ in range(2)] == [1, 0]
    udc("import", "--replace", b"title,udc\nNogomet,796.332\n")
    assert [record.notations for record in all_examples()] == [("796.332",)]


def test_a_replacement_that_partly_fails_forgets_nothing(udc):
    udc("import", LINE.encode())
    udc("import", "--replace", b"title,udc\nNogomet,796.332\n", b"", status=1)
    assert len(all_examples()) == 2


def test_a_comment_in_a_marc_field_is_passed_over(udc):
    data = pymarc.record_to_xml(MARC_21).replace(b"<subfield", b"<!-- checked --><?mark?><subfield")
    assert udc("import", data.replace(b"v panju", b"v <!-- x -->panju")).json["records"] == 1
    assert [(record.text.title, record.notations) for record in all_examples()] == [(TITLE, CLASSES)]
