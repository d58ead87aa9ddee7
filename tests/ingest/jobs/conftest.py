import pytest
from django.apps import apps

from tests.ingest.jobs import work as test_work


@pytest.fixture
def work(monkeypatch):
    """Declares the jobs and consumers of `work.py`."""
    app = apps.get_app_config("jobs")
    monkeypatch.setattr(app, "jobs", test_work.JOBS)
    monkeypatch.setattr(app, "consumers", test_work.CONSUMERS)
    test_work.seen.clear()
    return test_work
