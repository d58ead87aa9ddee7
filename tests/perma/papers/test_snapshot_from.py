import json
from datetime import UTC, datetime

import pytest
from django.core.management import CommandError, call_command

from ingest.text.office import read_office
from perma.models import Link, SourceList
from tests.links import ARTICLE
from tests.papers import docx, run, typed_pdf


def lines_of(capsys, *arguments, status=0):
    try:
        call_command("snapshot", *map(str, arguments), "--json")
    except SystemExit as ended:
        assert ended.code == status
    else:
        assert status == 0
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


@pytest.mark.parametrize("user", [[], ["--user", "reader"]], ids=["without a user", "with a user"])
def test_a_paper_gives_a_line_for_each_address_and_comes_back_with_its_links(
    snap, site, archive, capsys, tmp_path, user
):
    law, dead = site.add("/zakon", ARTICLE), site.url("/ni")
    for year in (2015, 2021, 2024):
        archive.add(dead, f"<p>Leto {year}", time=datetime(year, 6, 1, tzinfo=UTC))
    (paper := tmp_path / "Diploma.docx").write_bytes(docx([run(f"Glej {law}#clen-20, {law}#clen-21 in {dead}.")]))
    copy = tmp_path / "s povezavami.docx"
    first, second, third = lines_of(capsys, "--from", paper, "--with-links", copy, *user, status=1)
    assert [(line["url"], line["status"], line["http_status"]) for line in (first, second, third)] == [
        (f"{law}#clen-20", "done", 200), (f"{law}#clen-21", "done", 200), (dead, "dead", 404),
    ]  # fmt: skip
    assert "clen-20" in first["link"] and "clen-21" in second["link"]
    assert "dead" in third["error"] and third["nearest"].endswith(f"/web/20210601000000/{dead}")
    text = f"Glej {law}#clen-20 [{first['link']}], {law}#clen-21 [{second['link']}] in {dead}."
    assert read_office(copy.read_bytes()).main.strip() == text
    assert [(found.name, found.entries.count()) for found in SourceList.objects.all()] == [("Diploma", 3)] * bool(user)
    assert [line["url"] for line in lines_of(capsys, "--from", copy, "--dry-run")] == [
        first["url"],
        second["url"],
        dead,
    ]


def test_the_longer_reading_is_taken_if_it_answers_and_else_the_shorter(snap, site, capsys, tmp_path):
    shorter, longer = [site.add(f"/{name}/", ARTICLE) for name in "ab"], site.add("/a/kultura", ARTICLE)
    lines = [f"Glej {shorter[0]}", "kultura in drugo.", f"Glej {shorter[1]}", "govori o tem."]
    (paper := tmp_path / "a.pdf").write_bytes(typed_pdf(lines))
    assert [line["alternatives"] for line in lines_of(capsys, "--from", paper, "--dry-run")] == [
        [url] for url in shorter
    ]
    assert not Link.objects.exists()
    assert [line["url"] for line in lines_of(capsys, "--from", paper)] == [longer, shorter[1]]


def test_a_named_address_gets_a_link_to_its_error_page_and_is_told_as_dead(snap, site, capsys):
    (line,) = lines_of(capsys, site.url("/ni"))
    assert (line["status"], line["dead"], line["http_status"]) == ("done", True, 404)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "either addresses or --from"),
        ("--from ni.txt", "ni.txt cannot be read"),
        ("--from prazen.txt", "No web address"),
        ("--from a.txt --date 31.2.2020", "31.2.2020"),
        ("--from a.txt --with-links b.docx", "Only a DOCX or an ODT"),
        ("--from a.docx --with-links a.docx", "not overwritten"),
        ("--from a.docx --with-links b.odt", "must end in .docx"),
        ("--from a.docx --with-links ni/b.docx", "folder is missing"),
    ],
)
def test_a_wrong_call_is_refused_before_any_snapshot(snap, site, tmp_path, monkeypatch, arguments, message):
    for name, body in {"a.txt": site.url().encode(), "prazen.txt": b"", "a.docx": docx([run(site.url())])}.items():
        (tmp_path / name).write_bytes(body)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(CommandError, match=message):
        call_command("snapshot", *arguments.split())
    assert not Link.objects.exists()
