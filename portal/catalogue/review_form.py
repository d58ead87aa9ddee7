"""The form for reviewing a stored record: it gives only what the librarian changed, against what they saw."""

import json
from contextlib import suppress
from dataclasses import dataclass, field

from django.http import QueryDict
from django.utils.translation import gettext as _

from ingest.describe.records.described_resources import DescribedResource
from ingest.describe.records.record_fields import ADDRESSES, NUMBER, Fields, digest, elements_of, fields_of, texts_of
from ingest.describe.records.review import BadAddresses, RecordEdit
from ingest.describe.records.sites import typed_addresses
from ingest.describe.records.validation import typed_number
from ingest.exceptions import Refusal
from ingest.metadata.statements import UDC
from portal.catalogue.forms import RecordForm
from portal.common.edit_forms import SEEN, SENT_BEFORE


@dataclass(frozen=True, slots=True)
class ReviewForm:
    """It follows the rules of `EditForm`, for elements that have any number of values, each with its source."""

    record: RecordForm
    number: str
    addresses: str
    revision: int
    digests: dict[str, str]
    """Each field's digest, as the librarian saw it."""
    sent_before: bool = False
    notes: dict[str, str] = field(default_factory=dict)
    """What to say beside a field, by its name."""

    @classmethod
    def from_record(cls, described: DescribedResource) -> "ReviewForm":
        fields = fields_of(described)
        return cls(
            RecordForm.from_statements(statement for statement in described.statements if statement.scheme != UDC),
            fields[NUMBER][0],
            "\n".join(fields.get(ADDRESSES, [])),
            described.review.revision if described.review else 0,
            {name: digest(texts) for name, texts in fields.items()},
        )

    @classmethod
    def from_post(cls, data: QueryDict, described: DescribedResource) -> "ReviewForm":
        # A form that does not say what was seen conflicts with every stored value that it would change.
        digests = dict.fromkeys(fields_of(described), "")
        with suppress(ValueError, TypeError, KeyError, RecursionError):
            seen = json.loads(data.get(SEEN, ""))
            digests = {name: str(seen[name]) for name in digests}
        revision = described.review.revision if described.review else 0
        number, addresses = data.get(NUMBER, ""), data.get(ADDRESSES, "")
        return cls(RecordForm.from_post(data), number, addresses, revision, digests, SENT_BEFORE in data)

    @property
    def seen(self) -> str:
        return json.dumps(self.digests)

    def edit(self) -> RecordEdit:
        """Return the librarian's changes, or refuse a wrong value."""
        changed = self._changed()
        RecordForm([row for row in self.record.rows if row.statement.element.value in changed]).check()
        try:
            addresses = typed_addresses(changed[ADDRESSES]) if ADDRESSES in changed else None
        except Refusal as refusal:
            raise BadAddresses(str(refusal)) from None
        elements = {key: values for key, values in elements_of(self.record.statements).items() if key.value in changed}
        number = typed_number(self.number) if NUMBER in changed else None
        return RecordEdit(self.revision, elements, number, addresses, self.digests)

    def merged_with(self, described: DescribedResource) -> "ReviewForm":
        """Return the form to show after a refusal: all that was typed, and the current values in the other fields."""
        current, changed, notes = self.from_record(described), self._changed(), {}
        for name, texts in fields_of(described).items():
            if digest(texts) == self.digests[name]:
                continue
            if name not in changed:
                notes[name] = _("This has changed since you opened the record.")
            elif digest(changed[name]) != digest(texts):
                message = _(
                    "Since you opened this form, this became “%(value)s”. Save again to put yours in its place."
                )
                notes[name] = message % {"value": "; ".join(texts)}
        rows = [row for row in self.record.rows if row.statement.element.value in changed]
        rows += [row for row in current.record.rows if row.statement.element.value not in changed]
        number = self.number if NUMBER in changed else current.number
        addresses = self.addresses if ADDRESSES in changed else current.addresses
        return ReviewForm(RecordForm(rows, notes), number, addresses, current.revision, current.digests, notes=notes)

    def _changed(self) -> Fields:
        sent = {key.value: texts_of(values) for key, values in elements_of(self.record.statements).items()}
        sent |= {NUMBER: [self.number], ADDRESSES: self.addresses.split()}
        # After Back, the values first seen are the ones before the person's own save, and may be meant again.
        return {
            name: sent[name] for name, seen in self.digests.items() if self.sent_before or digest(sent[name]) != seen
        }
