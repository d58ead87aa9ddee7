"""A permanent link's code: seven random characters and a check character. It is printed, so it can never change.

Each character is an element of GF(32), its place in the alphabet read as a polynomial modulo x⁵ + x² + 1. A code
c₁…c₈ is sound when c₁·x⁷ + c₂·x⁶ + … + c₈ = 0. The weights are not zero and all differ, so one wrong character, or
any two that have changed places, break the sum.
"""

import re
import secrets
import unicodedata

from django.utils.translation import gettext as _

from ingest.exceptions import Refusal

ALPHABET = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ"
MODULUS = 0b100101
LENGTH = 8
IN_LINK = re.compile(r"/[PL]/([^?#]*)")


class MistypedCode(Refusal):
    pass


def random_code() -> str:
    return with_check("".join(secrets.choice(ALPHABET) for _place in range(LENGTH - 1)))


def with_check(seven: str) -> str:
    """Append the check character to seven characters, and format the code as XXXX-XXXX."""
    total = 0
    for character in seven:
        total = (total ^ ALPHABET.index(character)) << 1
        if total >= len(ALPHABET):
            total ^= MODULUS
    return f"{seven[:4]}-{seven[4:]}{ALPHABET[total]}"


def read_code(text: str) -> str:
    """Parse a code or a whole link as copied from print: in any case, with any dashes, spaces or stops."""
    text = unicodedata.normalize("NFKC", text[:500]).upper()
    in_link = IN_LINK.search(text)
    characters = "".join(filter(str.isalnum, in_link[1] if in_link else text.partition("?")[0]))
    if len(characters) != LENGTH:
        raise MistypedCode(_("The code is mistyped: a code has eight letters and digits, in two groups of four."))
    if not set(characters) <= set(ALPHABET):
        raise MistypedCode(
            _("The code is mistyped: a code has only the digits 2 to 9 and the letters A to Z, without I and O.")
        )
    code = with_check(characters[:-1])
    if code[-1] != characters[-1]:
        raise MistypedCode(_("The code is mistyped: a character is wrong, or two have changed places."))
    return code
