import re
from ipaddress import ip_network

import pytest

from ingest.access.rules import add_rule

URL, PROXY, STRANGER, DESK = "https://x.si/", "10.0.0.2", "198.51.100.7", "10.0.0.9"
PAYLOAD = f"/web/2020id_/{URL}"


@pytest.fixture
def reading_room(archive, settings):
    settings.HRAMBA_REPLAY_URL, settings.ALLOWED_HOSTS = "http://replay.testserver", ["*"]
    archive.add(URL, "<p>Čebelar</p><img src=a.png>")
    add_rule("domain", "x.si", "on_site", networks="10.0.0.0/24")


@pytest.mark.parametrize(
    "sign",
    [
        {"HTTP_X_FORWARDED_FOR": STRANGER},
        {"HTTP_X_FORWARDED_FOR": DESK},
        {"HTTP_X_FORWARDED_FOR": ""},
        {"HTTP_X_FORWARDED_PROTO": "https"},
        {"HTTP_FORWARDED": f"for={DESK}"},
        {"HTTP_X_REAL_IP": DESK},
        {"HTTP_CF_CONNECTING_IP": DESK},
        {"HTTP_VIA": "1.1 varnish"},
        {"SERVER_PROTOCOL": "HTTP/1.0"},
    ],
)
def test_a_request_through_an_unknown_proxy_is_not_on_site(client, reading_room, sign):
    token = re.search("/pass/[^/]+", client.get(f"/web/2020if_/{URL}", REMOTE_ADDR=PROXY).text)[0]
    for path in (PAYLOAD, token + PAYLOAD):
        for host in ("testserver", "replay.testserver"):
            statuses = [client.get(path, REMOTE_ADDR=PROXY, HTTP_HOST=host, **more).status_code for more in ({}, sign)]
            assert statuses == [200, 403]


@pytest.mark.parametrize(
    ("hops", "status"),
    [
        (DESK, 200),
        (f"{DESK}:51234", 200),
        (f"{DESK}, {PROXY}", 200),
        (STRANGER, 403),
        (f"{DESK}, {STRANGER}", 403),
        (f"{STRANGER}, {DESK}", 403),
        ("", 403),
    ],
)
def test_a_trusted_proxy_is_believed_as_far_as_the_next_unknown_one(client, reading_room, settings, hops, status):
    settings.HRAMBA_TRUSTED_PROXIES = [ip_network(PROXY)]
    assert client.get(PAYLOAD, REMOTE_ADDR=PROXY, HTTP_X_FORWARDED_FOR=hops).status_code == status


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("header", "value"),
    [("X-Forwarded-For", "192.0.2.{}"), ("X-Real-IP", "192.0.2.{}"), ("Forwarded", 'for="[2001:db8:{}::1]:80"')],
)
def test_clients_of_an_unknown_proxy_are_limited_each_and_together(client, settings, monkeypatch, header, value):
    monkeypatch.setattr("portal.accounts.rate_limits.time.monotonic", lambda: 0)
    settings.HRAMBA_REQUESTS_PER_MINUTE = 1

    def status(number):
        return client.get("/robots.txt", REMOTE_ADDR=PROXY, headers={header: value.format(number)}).status_code

    assert [status(0) for _ in range(30)] == [200] + [429] * 29
    assert [status(number) for number in range(1, 21)] == [200] * 19 + [429]
