import pytest

from tests import needs


@pytest.fixture
def model(settings):
    """The real multilingual model, as .ci/install/meaning has prepared it."""
    settings.HRAMBA_EMBEDDING_MODEL = str(needs.tool("meaning/model"))
    return settings.HRAMBA_EMBEDDING_MODEL
