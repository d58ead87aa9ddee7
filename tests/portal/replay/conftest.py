import pytest


@pytest.fixture
def get(client):
    """Asks as a real server would pass it on, with the path as it was sent, and reads the whole answer into `body`."""

    def get(path, method="get", address="127.0.0.1", **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        response = getattr(client, method)(path, RAW_URI=path, REMOTE_ADDR=address, headers=headers)
        response.body = response.getvalue()
        response.words = response.body.decode(errors="replace")
        return response

    return get
