"""The link that makes the first staff account. It stops working once there is one."""

from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

SIGNING_SALT = "portal.accounts.first_staff"


def first_staff_path() -> str | None:
    return None if _has_staff() else reverse("first-staff", args=[_token()])


def is_valid_token(token: str) -> bool:
    return not _has_staff() and constant_time_compare(token, _token())


def _has_staff() -> bool:
    return User.objects.filter(is_staff=True, is_active=True).exists()


def _token() -> str:
    # With the newest staff account's id in it, a used link stays dead even if that account is later closed.
    last = User.objects.filter(is_staff=True).order_by("-id").values_list("id", flat=True).first()
    return salted_hmac(SIGNING_SALT, str(last), algorithm="sha256").hexdigest()[:32]
