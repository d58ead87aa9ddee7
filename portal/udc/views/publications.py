"""A draft record and classes for something that is not in the archive: a pasted text or a new publication."""

from pathlib import PurePath
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.core.validators import MaxLengthValidator
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods

from ingest.access import Role
from ingest.exceptions import Refusal
from ingest.metadata.statements import Element, Statement, in_element_order, without_repeats
from ingest.text.content import Content
from ingest.text.pages import MAX_BODY, read_page
from portal.common.permissions import SignedInRequest, requires

MAX_PASTED = 1_000_000
WEB_ONLY_ELEMENTS = (Element.IDENTIFIER, Element.RELATION)
"""These describe a page's place on the web, which an uploaded file lacks."""


class PublicationForm(forms.Form):
    text = forms.CharField(
        label=_("Text"),
        help_text=_("Put the title on the first line."),
        required=False,
        validators=[MaxLengthValidator(MAX_PASTED)],  # With `max_length`, a browser cuts what is pasted.
        widget=forms.Textarea({"rows": 9}),
    )
    file = forms.FileField(
        label=_("Or a file"),
        help_text=_("PDF, DOCX or ODT, up to 64 MiB. It is not kept."),
        required=False,
        widget=forms.FileInput({"accept": ".pdf,.docx,.odt,.txt"}),
    )

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if not self.errors and not (given["text"] or given["file"]):
            raise forms.ValidationError(_("Paste a text or choose a file."))
        if given.get("file") and given["file"].size >= MAX_BODY:
            self.add_error("file", _("The file is too large."))
        elif given.get("file") and given.get("text"):
            self.add_error("file", _("Give a text or a file, not both. To class the file, empty the text."))
        return given


@require_http_methods(["GET", "HEAD", "POST"])
@requires(Role.LIBRARIAN)
def classify(request: SignedInRequest) -> HttpResponse:
    form = PublicationForm(request.POST, request.FILES) if request.method == "POST" else PublicationForm()
    context: dict[str, object] = {"form": form}
    if form.is_valid():
        try:
            context["content"], context["record"] = _describe(form.cleaned_data["text"], form.cleaned_data["file"])
        except Refusal as refusal:
            form.add_error("file" if form.cleaned_data["file"] else "text", str(refusal))
    return render(request, "udc/publication.html", context, status=400 if form.errors else 200)


def _describe(text: str, file: UploadedFile | None) -> tuple[Content, list[Statement]]:
    from ingest.describe.records.frequencies import current_frequencies
    from ingest.describe.records.subjects import drafted_subjects
    from ingest.jobs.process_pool import supervised

    if file:
        name = PurePath(file.name or "").name
        content, draft = supervised(read_publication, file.read(), name, file.content_type or "")
    else:
        content, draft = read_publication(text.encode(errors="replace"), "", "text/plain; charset=utf-8")
    record = without_repeats([*draft, *drafted_subjects(content, current_frequencies())])
    return content, in_element_order(statement for statement in record if statement.element not in WEB_ONLY_ELEMENTS)


def read_publication(body: bytes, name: str, content_type: str) -> tuple[Content, list[Statement]]:
    from ingest.metadata.draft import draft_record

    page = read_page(body, url=name, content_type=content_type, language="sl")
    return page.content, draft_record(page)
