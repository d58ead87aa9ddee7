import pytest


@pytest.fixture
def get(client):
    """Request a path with `RAW_URI` set, as a real server does, and read the response into `body` and `words`."""

    def get(path, method="get", address="127.0.0.1", **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        response = getattr(client, method)(path, RAW_URI=path, REMOTE_ADDR=address, headers=headers)
        response.body = response.getvalue()
        response.words = response.body.decode(errors="replace")
        return response

    return get
