"""The base of every form that edits something stored: it gives only what the person changed."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext as _

SEEN = "seen"
SENT_BEFORE = "sent-before"
"""`SubmitOnceMiddleware` adds this field to a form that was saved once and is sent again, as after Back."""


class EditForm(forms.Form):
    """A form that carries the values that the person saw, so that a save from a second tab undoes nothing.

    `current` has each field's stored value. A field that the person left alone takes the current value, whoever set it.
    One that both they and somebody else have changed is refused once, showing both values. Save `changes`.
    """

    seen = forms.CharField(widget=forms.HiddenInput, required=False, strip=False)

    def __init__(self, data: QueryDict | None, *, current: Mapping[str, Any], **options: Any) -> None:
        super().__init__(None if data is None else data.copy(), initial=dict(current), **options)
        self.initial[SEEN] = lambda: json.dumps(self._current())  # Later, since a subclass may add fields.
        self._changed: list[str] = []

    def __getitem__(self, name: str) -> forms.BoundField:
        # On Back, a browser would put the old values into a page that it fetched anew, where they look like changes.
        bound = super().__getitem__(name)
        bound.field.widget.attrs.setdefault("autocomplete", "off")
        return bound

    @property
    def changes(self) -> dict[str, Any]:
        """The cleaned values that the person changed, and that differ from the stored ones."""
        return {name: self.cleaned_data[name] for name in self._changed}

    def full_clean(self) -> None:
        conflicts = self._merge() if self.is_bound else {}
        super().full_clean()
        for name, texts in conflicts.items():
            message = _("Since you opened this form, this became “%(value)s”. Save again to put yours in its place.")
            self.add_error(name, message % {"value": _as_words(self.fields[name], texts)})

    def _current(self) -> dict[str, list[str]]:
        return {
            name: _as_texts(field, self.initial[name])
            for name, field in self.fields.items()
            if name in self.initial and name != SEEN
        }

    def _merge(self) -> dict[str, list[str]]:
        """Put the current values in the fields that were left alone, and return those of the fields in conflict."""
        data: Any = self.data
        current, conflicts = self._current(), {}
        seen = dict(current)
        with suppress(ValueError, TypeError):
            seen |= json.loads(data.get(self.add_prefix(SEEN), ""))
        for name, stored in current.items():
            sent = _as_texts(self.fields[name], self[name].data)
            # After Back, the values first seen are the ones before the person's own save, and may be meant again.
            if sent == seen[name] and SENT_BEFORE not in data:
                data.setlist(self.add_prefix(name), stored)
            elif sent != stored:
                self._changed.append(name)
                if seen[name] != stored:
                    conflicts[name] = stored
        data[self.add_prefix(SEEN)] = json.dumps(current)
        return conflicts


def _as_texts(field: forms.Field, value: Any) -> list[str]:
    """Return a value as a browser would send it back."""
    if isinstance(field.widget, forms.CheckboxInput):
        return ["on"] if value else []
    shown: Any = field.widget.format_value(field.prepare_value(value))
    texts = (str(text).replace("\r\n", "\n").strip() for text in (shown if isinstance(shown, list) else [shown or ""]))
    return sorted(filter(None, texts))


def _as_words(field: forms.Field, texts: list[str]) -> str:
    if isinstance(field.widget, forms.CheckboxInput):
        return _("ticked") if texts else _("not ticked")
    labels = {str(value): label for value, label in getattr(field, "choices", ())}
    return ", ".join(str(labels.get(text, text)) for text in texts)
