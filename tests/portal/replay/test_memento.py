import re

import pytest

from tests import warcs

URL = "https://x.si/a?b=1,2"
HERE = "http://testserver/web"


@pytest.fixture(autouse=True)
def captures(archive):
    archive.add_records(*(warcs.response(URL, str(year), time=str(year)) for year in range(2016, 2021)))


def links(text):
    found = re.findall(r'<([^>]*)>; rel="([^"]*)"', text)
    return {relation: address for address, relations in found for relation in relations.split()}


def test_the_timegate_sends_a_client_to_the_nearest_memento(get):
    response = get(f"/web/{URL}", "head", Accept_Datetime="Sun, 04 Mar 2018 10:00:00 GMT")
    assert (response.status_code, response["Location"]) == (302, f"{HERE}/20180101000000/{URL}")
    assert "accept-datetime" in response["Vary"] and "Memento-Datetime" not in response
    found = links(response["Link"])
    assert (found["original"], found["timemap"]) == (URL, f"{HERE}/timemap/link/{URL}")
    assert [found[name][len(HERE) + 1 :][:4] for name in ("first", "prev", "next", "last")] == [
        "2016",
        "2017",
        "2019",
        "2020",
    ]


def test_without_a_date_the_timegate_gives_the_newest(get):
    assert get(f"/web/{URL}")["Location"] == f"{HERE}/20200101000000/{URL}"
    assert get(f"/web/id_/{URL}")["Location"] == f"{HERE}/20200101000000id_/{URL}"


@pytest.mark.parametrize("text", ["yesterday", "Sun, 31 Feb 2018 10:00:00 GMT", "Fri, 31 Dec 9999 23:59:59 -2300"])
def test_an_unreadable_date_is_a_400(get, text):
    assert get(f"/web/{URL}", Accept_Datetime=text).status_code == 400


@pytest.mark.parametrize("mode", ["", "id_", "if_"])
def test_a_memento_names_its_time_and_its_original(get, mode):
    response = get(f"/web/2017{mode}/{URL}")
    assert response["Memento-Datetime"] == "Sun, 01 Jan 2017 00:00:00 GMT"
    assert "accept-datetime" not in response.get("Vary", "")
    assert (links(response["Link"])["original"], links(response["Link"])["timegate"]) == (URL, f"{HERE}/{URL}")


def test_the_timemap_lists_every_memento(get):
    response = get(f"/web/timemap/link/{URL}")
    assert response["Content-Type"] == "application/link-format"
    assert re.findall('rel="([^"]*memento)"', response.words) == ["first memento", *["memento"] * 3, "last memento"]
    assert 'from="Fri, 01 Jan 2016 00:00:00 GMT"; until="Wed, 01 Jan 2020 00:00:00 GMT"' in response.words
    assert {"original", "timegate", "self"} < set(links(response.words))
