"""Every route, walked by everybody."""

import gzip
import re
import traceback
from collections import Counter, defaultdict
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import resolve

from ingest.describe.records.oai_headers import update_before_harvest
from portal.api import api
from tests.rdf_store import wait_until_loaded
from tests.routes import all_routes
from tests.walk import formats
from tests.walk.examples import ADMITTED, EXAMPLES, GETS
from tests.walk.sample_archive import AWKWARD, MARKER, READING_ROOM

WALKERS = ("stranger", "reader", "librarian")
UNSAFE = ("POST", "PUT", "PATCH", "DELETE")
NAMING_CLOSED_ADDRESSES = re.compile(r"(/api/v1)?/(rules|log|reports)\b")
"""Staff must see what a rule or a report is about."""
DELETED_HEADER = re.compile(rb'<header status="deleted">.*?</header>', re.DOTALL)
"""It tells harvesters which of the sets that they already know has lost a record."""
ODD = ("\0", "9" * 30, "-1", "²", "ž" * 3000, AWKWARD)


def report(faults):
    assert not faults, "\n".join(map(str, faults))


def fault_in(response):
    if response.status_code >= 500:
        return "".join(traceback.format_exception(*response.exc_info)[-3:]) if response.exc_info else response.body
    try:
        formats.read(response)
    except Exception as error:
        return repr(error)


def is_refused(response):
    return response.status_code in (401, 403, 404, 405) or response.get("Location", "").startswith("/sign-in")


def test_every_route_and_api_operation_has_an_example():
    paths = {(route.name, route.pattern.callback): route.path for route in all_routes()}
    plausible = defaultdict(lambda: 1, invitation="a/b", url="http://a.example/", record="0" * 20, capture="0" * 32)
    plausible |= dict.fromkeys(["job", "staff_job"], "00000000-0000-0000-0000-000000000000")
    plausible["site_record"] = plausible["record"]
    walked = set()
    for example in EXAMPLES:
        match = resolve(urlsplit(example.template.format_map(plausible)).path)
        walked.add((example.method, paths[match.url_name, match.func]))
    assert set(paths.values()) - {path for _method, path in walked} == set()
    described = api.get_openapi_schema()["paths"]
    operations = {(m.upper(), path.replace("{", "<").replace("}", ">")) for path in described for m in described[path]}
    assert operations - walked == set()


def test_each_route_admits_only_its_own_and_closed_material_shows_nowhere(planted, ask):
    faults = []

    def walk(who, address, method="GET"):
        response = ask(who, address, method)
        body = gzip.decompress(response.body) if response.body.startswith(b"\x1f\x8b") else response.body
        body = DELETED_HEADER.sub(b"", body)
        shown = set(MARKER.findall(f"{response.headers} {body.decode(errors='replace')}".lower()))
        shown -= set(MARKER.findall(address))
        if who == "librarian":
            named = NAMING_CLOSED_ADDRESSES.match(address)
            shown = {word for word in shown if "unpublished" not in word and not (named and "naslov" in word)}
        if fault := shown or fault_in(response):
            faults.append((who, method, address, fault))
        return response

    for example in EXAMPLES:
        address = example.address(planted.open)
        for who in WALKERS:
            if who not in ADMITTED[example.least]:
                for method in {example.method, *UNSAFE}:
                    if not is_refused(response := walk(who, address, method)):
                        faults.append((who, method, address, "is admitted", response.status_code))
            elif example.method == "GET":
                status = walk(who, address).status_code
                if status >= 400 and status != example.status:
                    faults.append((who, address, "is refused", status))
        if example.method == "GET":
            for values in planted.closed.values():
                if example.names & set(values):
                    for who in ADMITTED[example.least] & {"stranger", "librarian"} or {"author"}:
                        walk(who, example.address(planted.open | values))
    report(faults)
    # The markers can be seen by one who may see them.
    assert MARKER.search(ask("librarian", "/search?q=čebele+collection:naslovunpublished").text.lower())
    for kind, seen in (("onsite", True), ("recordonly", False)):
        address = f"/documents/{planted.closed[kind]['document']}"
        assert "Čebele v čitalnici" in ask("stranger", address).text
        assert bool(MARKER.search(ask("stranger", address, origin=READING_ROOM).text.lower())) == seen
        assert ask("stranger", f"/api/v1/search?q=zaupno{kind}").json()["total"] == 0
    assert MARKER.search(ask("stranger", "/tracked/cene?format=csv", origin=READING_ROOM).body.decode())


def test_awkward_text_stays_text_and_longer_lists_need_no_more_queries(planted, ask, settings):
    faults, formats_with_the_title = [], set()

    def queries(example):
        with CaptureQueriesContext(connection) as made:
            response = ask(example.user, example.address(planted.open))
        if fault := fault_in(response) or (response.status_code >= 400 and response.status_code != example.status):
            faults.append((example.template, response.status_code, fault))
        elif (found := formats.read(response)) and "=1+1" in found[1] and "vrinjeno" in found[1]:
            formats_with_the_title.add(found[0])
        return Counter(
            re.sub(r"'[^']*'|\d+|, ", "", query["sql"])[:200] for query in made if "django_session" not in query["sql"]
        )

    update_before_harvest()  # A new rule is followed once, by the first harvester who comes.
    before = {example: queries(example) for example in GETS}
    settings.HRAMBA_FETCH = "on"
    planted.add_rows(3)
    settings.HRAMBA_FETCH = "off"
    wait_until_loaded()
    update_before_harvest()
    for example in GETS:
        if (after := queries(example)).total() > before[example].total():
            faults.append((example.template, "makes more queries", after - before[example]))
    report(faults)
    assert formats_with_the_title == set(formats.READERS)


def odd_addresses(example, values):
    path, _mark, query = example.address(values).partition("?")
    asked = dict(parse_qsl(query))
    for odd in ODD:
        for name in asked:
            yield f"{path}?{urlencode(asked | {name: odd})}"
        for name in example._replace(template=example.template.partition("?")[0]).names:
            yield example.address(values | {name: odd})
    yield f"{path}?{urlencode(asked)}&" + "&".join(f"{name}={quote('²')}%00" for name in ("page", "q", "url", "sort"))


def test_odd_parameters_and_empty_forms_are_never_a_server_error(planted, ask):
    asked = [(example.user, address, "GET") for example in GETS for address in odd_addresses(example, planted.open)]
    pages = [example for example in GETS if not example.template.startswith("/api/") and "?" not in example.template]
    asked += [(example.user, example.address(planted.open), "POST") for example in pages]
    asked += [
        (example.user, example.address(planted.open), example.method) for example in EXAMPLES if example.method != "GET"
    ]
    report(
        [
            (request[1][:150], request[2], fault)
            for request in dict.fromkeys(asked)
            if (fault := fault_in(ask(*request)))
        ]
    )
