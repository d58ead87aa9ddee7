"""What can be checked of deploy/ without a container engine or systemd."""

import json
import os
import re
import ssl
import subprocess
from pathlib import Path

import httpx
import pytest
import trustme

from tests import needs, warcs
from tests.installations import free_port, wait_for

DEPLOY = Path(__file__).resolve().parents[3] / "deploy"


@pytest.fixture
def services():
    command = [
        needs.tool("compose/bin/docker-compose"),
        "--file",
        DEPLOY / "compose.yaml",
        "config",
        "--format",
        "json",
    ]
    chosen = {"HRAMBA_HOST": "archive.example", "POSTGRES_PASSWORD": "secret"}
    return json.loads(subprocess.check_output(command, env=os.environ | chosen))["services"]


def test_the_compose_settings_pass_djangos_deployment_check(services, installation):
    assert {name for name, service in services.items() if "ports" in service} == {"proxy"}
    assert [name for name, service in services.items() if "build" in service] == ["web"]
    installation.env |= services["web"]["environment"] | {"HRAMBA_DATABASE_URL": ""}
    assert "no issues" in installation.run("check", "--deploy", "--fail-level", "WARNING").stdout


def test_systemd_accepts_the_units(tmp_path):
    for unit in (DEPLOY / "systemd").glob("hramba*"):
        (tmp_path / unit.name).write_text(unit.read_text().replace("/opt/hramba/bin/hramba", "/bin/true"))
    units = [tmp_path / name for name in ("hramba@serve.service", "hramba-backup.service", "hramba-backup.timer")]
    done = subprocess.run([needs.program("systemd-analyze"), "verify", *units], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def nginx_in_front(installation, port):
    """Start nginx with the real configuration, on other ports and paths. Gives a client that trusts it."""
    folder, authority = installation.folder, trustme.CA()
    certificate = authority.issue_cert("127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path(folder / "fullchain.pem")
    certificate.private_key_pem.write_to_path(folder / "privkey.pem")
    servers = (DEPLOY / "nginx.conf.template").read_text()
    for written, here in {
        "${HRAMBA_HOST}": "archive.example",
        "${HRAMBA_UPSTREAM}": f"127.0.0.1:{installation.port}",
        "/etc/hramba/tls": str(folder),
        "listen 80": f"listen 127.0.0.1:{free_port()}",
        "listen 443": f"listen 127.0.0.1:{port}",
    }.items():
        servers = servers.replace(written, here)
    paths = "".join(f"{kind}_temp_path {folder}; " for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/nginx.pid; events {{}} http {{access_log off; {paths}{servers}}}"
    )
    installation.launch(
        "nginx", [needs.program("nginx", "/usr/sbin/nginx"), "-e", "stderr", "-c", folder / "nginx.conf"]
    )
    wait_for((folder / "nginx.pid").exists, what="nginx")
    authority.configure_trust(trust := ssl.create_default_context())
    return httpx.Client(
        base_url=f"https://127.0.0.1:{port}", verify=trust, headers={"Host": "archive.example"}, timeout=60
    )


@pytest.mark.cluster
def test_the_compose_commands_work_as_plain_processes_behind_nginx_and_pgbouncer(services, new_installation, tmp_path):
    installation, rdf = new_installation("cluster"), f"127.0.0.1:{free_port()}"
    installation.use_postgres(needs.service("pgbouncer"))
    ours = {name: service for name, service in services.items() if service.get("image") == "hramba"}
    here = {"HRAMBA_RDF_URL": f"http://{rdf}", "HRAMBA_TRUSTED_PROXIES": "127.0.0.1", "HRAMBA_LOG_FORMAT": "json"}
    installation.env = ours["web"]["environment"] | installation.env | here
    long_url = f"https://x.si/a%2Fb//{'d' * 9000}"
    crawl = warcs.write(tmp_path / "crawl.warc", warcs.response(long_url, "<title>Lipa</title><p>Lipa cveti.</p>"))
    installation.run("ingest", "--queue", crawl)
    started = {
        name: installation.start(
            *(word.replace("0.0.0.0:7878", rdf).replace("0.0.0.0", "127.0.0.1") for word in service["command"])
        )
        for name, service in ours.items()
    }
    with nginx_in_front(installation, free_port()) as client:
        wait_for(lambda: client.get("/healthz").status_code == 200, what="the server")
        wait_for(lambda: client.get("/api/v1/search?q=lipe").json()["total"], what="the worker")
        wait_for(
            lambda: "Lipa" in client.get("/sparql", params={"query": "SELECT ?o {?s ?p ?o}"}).text, what="the RDF store"
        )
        assert "Lipa cveti" in client.get(f"/web/{warcs.TIME}id_/{long_url}", follow_redirects=True).text
        assert 'rel="first last memento"' in client.get(f"/web/timemap/link/{long_url}").text
        assert "si,x)/" in client.get("/cdx?url=x.si&matchType=domain&filter=status:200").text
        signing_in = client.get("/sign-in")
        assert re.match("__Host-csrf=.*Secure", signing_in.headers["Set-Cookie"])
        assert "includeSubDomains" in signing_in.headers["Strict-Transport-Security"]
        assert client.get("/sign-in", headers={"Host": "replay.archive.example"}).status_code == 404
        assert client.get("/metrics").status_code == 403
    assert "hramba_archive_captures 1.0" in httpx.get(f"{installation.local}/metrics").text
    logged = [json.loads(line)["message"] for line in started["worker"].log.read_text().splitlines()]
    assert any("(ingest) starts" in message for message in logged)
    assert all(check["ok"] or check["optional"] for check in installation.json("doctor")["checks"])
