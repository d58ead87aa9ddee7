"""Password validation."""

from django.contrib.auth.password_validation import MinimumLengthValidator
from django.utils.translation import gettext as _


class PasswordLengthValidator(MinimumLengthValidator):
    """Django's length validator with a message of our own, since Django's has no Slovene translation."""

    def get_error_message(self) -> str:
        return _("The password is too short: it needs at least %(limit)d characters.") % {"limit": self.min_length}
