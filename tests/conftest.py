import os
import shutil
from ipaddress import ip_network

import pytest
from django.core.cache import caches
from django.utils import translation
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings
from hypothesis.internal.conjecture import providers

from tests import needs
from tests.installations import Installation
from tests.sites import Site

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=100, database=None, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")
# Hypothesis also tries constants from the loaded modules, which would make examples depend on the tests before.
providers._get_local_constants = lambda: providers._local_constants


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"CI allows no skip: {report.longrepr}"
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "new_installation" in item.fixturenames:
            item.add_marker("installation")
        elif {"db", "transactional_db"} & set(item.fixturenames) or item.get_closest_marker("django_db"):
            item.add_marker("database")


@pytest.fixture(autouse=True)
def home(settings, tmp_path_factory):
    """Each test has an empty home."""
    settings.HRAMBA_HOME = tmp_path_factory.mktemp("home")
    for cache in caches.all():
        cache.clear()
    yield settings.HRAMBA_HOME
    translation.deactivate()  # A request leaves its language active.
    shutil.rmtree(settings.HRAMBA_HOME, ignore_errors=True)


@pytest.fixture
def archive(db, tmp_path):
    from tests.archives import Archive

    return Archive(tmp_path / "crawls")


@pytest.fixture
def reader(django_user_model):
    return django_user_model.objects.create_user("reader")


@pytest.fixture
def librarian(django_user_model):
    return django_user_model.objects.create_user("librarian", is_staff=True)


@pytest.fixture
def administrator(django_user_model):
    return django_user_model.objects.create_user("administrator", is_staff=True, is_superuser=True)


@pytest.fixture
def site(settings):
    """A web server on loopback, which the archive may fetch."""
    settings.HRAMBA_FETCH_ALLOW = [ip_network("127.0.0.0/8")]
    server = Site()
    yield server
    server.stop()


@pytest.fixture(scope="session")
def _new_home(tmp_path_factory):
    """Migrating takes seconds, so it is done once and copied."""
    first = Installation(tmp_path_factory.mktemp("first"))
    first.run("migrate")
    return first.home


@pytest.fixture
def new_installation(tmp_path_factory, _new_home):
    """Makes installations: `new_installation()` is the embedded default, `new_installation("cluster")` the other."""
    made = []

    def make(size="embedded"):
        made.append(installation := Installation(tmp_path_factory.mktemp("installation")))
        if size == "cluster":
            installation.use_postgres(needs.service("postgres"))
            installation.use_redis(needs.service("redis"))
            installation.use_search_server(needs.service("elasticsearch"))
        elif size == "embedded":
            shutil.copytree(_new_home, installation.home, dirs_exist_ok=True)
        else:
            assert size == "empty"
        return installation

    yield make
    for installation in made:
        installation.close()


@pytest.fixture
def installation(new_installation):
    return new_installation()


@pytest.fixture(params=["embedded", pytest.param("cluster", marks=pytest.mark.cluster)])
def each_size(request, new_installation):
    return new_installation(request.param)


@pytest.fixture
def page(monkeypatch):
    """A page in Chromium, in English, that can reach only this machine's loopback."""
    from playwright.sync_api import sync_playwright

    chromium = needs.program("chromium", "chromium-browser", "google-chrome")
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Playwright runs an event loop in this thread.
    hosts = "MAP *.localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-quic", f"--host-resolver-rules={hosts}"]
        )
        context = browser.new_context(locale="en-GB", viewport={"width": 1280, "height": 900})
        context.set_default_timeout(60_000)
        yield context.new_page()
        browser.close()
