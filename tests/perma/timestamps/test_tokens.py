from hashlib import sha256
from ssl import PEM_cert_to_DER_cert

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from hypothesis import given
from hypothesis import strategies as st

from perma.timestamps.tokens import BadToken, request_for, verified_token
from tests.timestamp_authority import Authority

DATA = b"digests\n"


def response_of(folder, **options):
    authority = Authority(folder, **options)
    authority.stop()
    return authority.reply(request_for(DATA, 7))


@pytest.mark.parametrize("sends", [(), ("intermediate",), ("root", "intermediate")])
def test_a_token_is_read_whichever_certificates_it_carries(tmp_path, sends):
    response = response_of(tmp_path, sends=sends, name="Časovni žig", key=rsa.generate_private_key(65537, 2048))
    token = verified_token(response, DATA)
    assert (token.authority, token.nonce) == ("Časovni žig", 7)
    assert token.fingerprint == sha256(PEM_cert_to_DER_cert((tmp_path / "signer.pem").read_text())).hexdigest()


def test_no_changed_byte_changes_what_a_token_says(tmp_path):
    response = response_of(tmp_path, sends=())
    token, refused = verified_token(response, DATA), 0
    for at in range(len(response)):
        try:
            changed = response[:at] + bytes([response[at] ^ (1 << at % 8)]) + response[at + 1 :]
            assert verified_token(changed, DATA) == token
        except BadToken:
            refused += 1
    assert refused > 0.9 * len(response)


@given(st.binary(max_size=60))
def test_rubbish_is_refused(rubbish):
    for response in (rubbish, bytes([0x30, len(rubbish)]) + rubbish):
        with pytest.raises(BadToken):
            verified_token(response, DATA)
