import subprocess

import pytest

from ingest.jobs.broker import check_broker
from tests import needs
from tests.installations import free_port, wait_for


def test_without_a_broker_celery_is_not_imported(installation):
    imported = installation.python(
        "import sys\n"
        "from ingest.jobs import broker, runner, scheduler, worker\n"
        "runner.enqueue('watch')\n"
        "print(broker.check_broker().ok, {'celery', 'kombu', 'redis'} & set(sys.modules))"
    )
    assert imported == "True set()"


@pytest.mark.cluster
def test_a_new_job_wakes_a_worker_through_the_broker(installation):
    installation.use_redis(needs.service("redis"))
    listen = "broker.listen(['bulk'], lambda: print('woken', flush=True))"
    code = f"from ingest.jobs import broker, runner; runner.enqueue('watch'); {listen}"
    worker = installation.start("shell", "--no-imports", "-c", code)
    wait_for(lambda: "woken" in worker.log.read_text() or worker.poll() is not None, 60)
    assert worker.poll() is None


@pytest.mark.cluster
def test_celerys_own_variables_do_not_beat_the_setting(settings, monkeypatch):
    settings.HRAMBA_BROKER_URL = f"{needs.service('redis')}/7"
    for name in ("CELERY_BROKER_URL", "CELERY_BROKER_READ_URL", "CELERY_BROKER_WRITE_URL"):
        monkeypatch.setenv(name, "no-such-transport://")
    monkeypatch.setenv("CELERY_CONFIG_MODULE", "no_such_module")
    assert check_broker().ok


@pytest.mark.cluster
def test_a_brokers_certificate_and_name_are_checked(settings, tmp_path):
    key, certificate, port = tmp_path / "key.pem", tmp_path / "certificate.pem", free_port()
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=redis"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([needs.program("openssl"), *request.split(), *names], check=True, capture_output=True)
    options = f"--bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no"
    command = [needs.program("redis-server"), *options.split(), "--tls-cert-file", certificate, "--tls-key-file", key]

    def check(address):
        settings.HRAMBA_BROKER_URL = address
        return check_broker()

    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as server:
        try:
            wait_for(lambda: check(f"rediss://127.0.0.1:{port}/0?ssl_ca_certs={certificate}").ok, 30)
            assert "certificate verify failed" in check(f"rediss://127.0.0.1:{port}/0").detail
            assert "mismatch" in check(f"rediss://localhost:{port}/0?ssl_ca_certs={certificate}").detail
        finally:
            server.kill()
