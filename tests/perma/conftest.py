from tests.links import snap  # noqa: F401
