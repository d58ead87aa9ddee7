import json

import pytest

from perma.replay import cdx
from tests import needs, warcs


@pytest.fixture
def ask(archive, client):
    archive.add_records(
        warcs.response("https://x.si/", "a", time="2018"),
        warcs.response("http://www.x.si/", "b", time="20190601"),
        warcs.revisit("https://x.si/", "a", time="2020"),
        warcs.response("https://x.si/sport/a.png", "c", type="image/png", time="2021"),
        warcs.response("https://x.si/sportal", "d", status=404, time="2022"),
        warcs.response("https://blog.x.si/", "e", time="2023"),
        warcs.response("https://x-y.si/", "f", time="2024"),
    )
    return lambda query: client.get(f"/cdx?{query}")


@pytest.mark.parametrize(
    ("query", "years"),
    [
        ("url=x.si", "18 19 20"),
        ("url=x.si/*", "18 19 20 21 22"),
        ("url=x.si/sport/&matchType=prefix", "21"),
        ("url=x.si/sport*", "21 22"),
        ("url=x.si/sport&matchType=host", "18 19 20 21 22"),
        ("url=*.x.si", "18 19 20 21 22 23"),
        ("url=*.si", "18 19 20 21 22 23 24"),
        ("url=x.si&from=2019&to=2019", "19"),
        ("url=x.si&sort=reverse&limit=2", "20 19"),
        ("url=x.si&closest=201911&sort=closest", "20 19 18"),
        ("url=x.si/*&filter==status:200&filter=!mime:html", "21"),
        ("url=x.si/*&filter=~statuscode:[45]..", "22"),
        ("url=x.si/*&filter=sportal", "22"),
        ("url=x.si&collapseTime=3", "18 20"),
        ("url=nowhere.si", ""),
    ],
)
def test_a_query_finds_its_lines(ask, query, years):
    lines = ask(f"{query}&output=json").getvalue().splitlines()
    assert " ".join(json.loads(line)["timestamp"][2:4] for line in lines) == years


def test_the_fields_can_be_chosen_in_each_output(ask):
    query = "url=x.si&from=2020&fl=timestamp,original,status"
    assert ask(query).getvalue() == b'si,x)/ 20200101000000 {"url": "https://x.si/"}\n'
    assert ask(f"{query}&output=text").getvalue() == b"20200101000000 https://x.si/ -\n"


def test_a_long_answer_can_be_taken_by_page(ask, monkeypatch):
    monkeypatch.setattr(cdx, "LINES_IN_A_BLOCK", 2)
    monkeypatch.setattr(cdx, "MAX_SCANNED", 4)
    query = "url=*.si&pageSize=2&filter=si"
    assert "by page" in ask(query).json()["message"]
    assert ask(f"{query}&showNumPages=true").json() == {"pages": 2, "pageSize": 2, "blocks": 4}
    assert b"".join(ask(f"{query}&page={page}").getvalue() for page in (0, 1)) == ask("url=*.si").getvalue()
    assert ask(f"{query}&page=2").status_code == 400


def test_a_bad_query_is_told_what_is_wrong(ask):
    for query, cause in {
        "": "url parameter",
        "url=http://[": "not a web address",
        "url=*": "empty",
        "url=x.si&matchType=near": "matchType",
        "url=x.si&limit=-1": "limit",
        "url=x.si&from=20191301": "no such time",
        "url=x.si&fl=colour": "colour",
        "url=x.si&filter=~url:(": "regular expression",
        "url=x.si" + "&filter=a" * 21: "20 filters",
    }.items():
        response = ask(query)
        assert response.status_code == 400 and cause in response.json()["message"]


def test_a_pattern_that_backtracks_for_ever_is_answered(archive, client):
    archive.add("https://x.si/" + "a" * 200)
    assert client.get("/cdx", {"url": "x.si/*", "filter": "~url:.*(a*)*b"}).getvalue() == b""


def sample_lines(index):
    for line in index.read_text().splitlines():
        if index.suffix == ".cdxj":
            urlkey, timestamp, rest = line.split(" ", 2)
            yield {"urlkey": urlkey, "timestamp": timestamp, **json.loads(rest)}
        elif not line.startswith(" CDX"):
            names = ("urlkey", "timestamp", "url", "mime", "status", "digest", "", "", "length", "offset", "filename")
            yield {name: value for name, value in zip(names, line.split(" "), strict=True) if name and value != "-"}


@pytest.mark.parametrize(
    "name",
    [
        "cdxj/iana.cdxj", "cdxj/dupes.cdxj", "cdxj/example.cdxj", "cdxj/example2.cdxj", "cdxj/post-test.cdxj",
        "cdxj/url-agnost-example.cdxj", "cdx/dupes.cdx", "cdx/example.cdx", "cdx/example-extra.cdx",
        "cdx/httpbin-resource.cdxj", "cdx/missing-status-text.cdxj",
    ],
)  # fmt: skip
def test_lines_agree_with_the_indexes_of_pywbs_samples(archive, client, name):
    folder = needs.shared_data("warcs")
    expected = list(sample_lines(folder / "pywb" / name))
    for file_name in {line["filename"] for line in expected}:
        archive.ingest(next(path for part in ("pywb/warcs", "warcio") if (path := folder / part / file_name).exists()))
    answers = (client.get("/cdx", {"url": f"*.{domain}", "output": "json"}).getvalue() for domain in ("com", "org"))
    ours = {(line["filename"], line["offset"]): line for line in map(json.loads, b"".join(answers).splitlines())}
    for line in expected:
        assert line.items() <= ours[line["filename"], line["offset"]].items()


def test_a_long_answer_is_streamed_whole(ask, monkeypatch):
    whole = ask("url=*.si").getvalue()
    monkeypatch.setattr("portal.replay.views.cdx.LINES_IN_A_WRITE", 2)
    response = ask("url=*.si")
    assert response.streaming and response.getvalue() == whole
