from tests.source_lists import listed  # noqa: F401
