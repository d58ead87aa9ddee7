import pytest

from perma.snapshots.secret_urls import holds_secret

SECRET = """
?access_token=abc ?a=1&API-Key=word ?user[password]=x ?token=s3cr3t #access_token=abc #/welcome?id_token=abc
?X-Amz-Signature=0a1b2c ?sig=a%2Bb9 ?key=AIzaSyD4k9Qx7Lm2Pz8Rt5Vw ?code=4f9a1c77e0b24d5f8a3c6e1b ;jsessionid=A1B2C3
?next=https%3A%2F%2Fa.example%2F%3Faccess_token%3Dabc ?t=eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.abc
magic-link/Zk3Jq9XvB2mTn8Lp reset/MQ/c4x9zt-0a1b2c3d4e5f60718293a4b5c6d7e8f9 login?t=Zk3Jq9XvB2mTn8Lp
auth/verify/123e4567-e89b-12d3-a456-426614174000
"""
ORDINARY = """
?id=4f9a1c77e0b24d5f8a3c6e1b ?code=SI ?key=word ?key=zakon-o-knjiznicah-2015 ?token=bitcoin ?token= ?author=Novak
?pageToken=Zk3Jq9XvB2mTn8Lp ?q=password login login?next=/novice/2024 docs/auth/getting-started-with-oauth2
how-to-reset-your-router/4f9a1c77e0b24d5f8a3c6e1b @ana/zapis ?mail=ana@a.example #section-2 ?v=dQw4w9WgXcQ
commit/4f9a1c77e0b24d5f8a3c6e1b4f9a1c77e0b24d5f ?code=32016R0679
"""


@pytest.mark.parametrize("rest", SECRET.split())
def test_an_address_with_a_secret_is_known(rest):
    assert holds_secret(f"https://a.example/{rest}")


@pytest.mark.parametrize("rest", ORDINARY.split())
def test_an_ordinary_address_is_not_taken_for_a_secret(rest):
    assert not holds_secret(f"https://login.example/{rest}")


def test_a_password_before_the_host_is_a_secret():
    assert holds_secret("https://ana:geslo@a.example/") and holds_secret("ana:geslo@a.example")
