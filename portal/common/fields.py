"""Form fields that take what people really type."""

from datetime import date
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from ingest.exceptions import Refusal
from ingest.metadata.typed_dates import parse_typed_day


def typed_day(text: str) -> date:
    """Parse a typed date, refusing a month or a year alone."""
    try:
        return date.fromisoformat(parse_typed_day(text))
    except (Refusal, ValueError):
        raise Refusal(_("“%(text)s” is not a day such as 25. 12. 2030.") % {"text": text[:100]}) from None


class DayField(forms.DateField):
    widget = forms.DateInput({"type": "date"}, format="%Y-%m-%d")

    def to_python(self, value: Any) -> date | None:
        try:
            return typed_day(value) if value and value.strip() else None
        except Refusal as refusal:
            raise ValidationError(str(refusal)) from None


class LongText(forms.CharField):
    widget = forms.Textarea({"rows": 4})

    def to_python(self, value: Any) -> str | None:
        # A browser counts a line break as one character, but sends two.
        return super().to_python(value.replace("\r\n", "\n") if value else value)
