from tests.links import snap  # noqa: F401
from tests.source_lists import listed  # noqa: F401
