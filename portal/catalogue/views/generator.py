"""The metadata generator: it drafts a page's record, lets the user edit it, and writes it in six formats."""

from datetime import timedelta
from typing import Any

from django.core import signing
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from ingest.describe.formats.export_record import ExportRecord
from ingest.describe.formats.registry import FORMATS, GENERATED, get_format
from ingest.describe.records.frequencies import current_frequencies
from ingest.describe.records.relations import top_relations
from ingest.describe.records.subjects import ranked_terms
from ingest.exceptions import Refusal
from ingest.metadata.statements import EXTERNAL, INTERNAL, UDC, Element, Source, Statement
from ingest.text.content import Content
from ingest.warc.urls import typed_url
from portal.accounts.rate_limits import RateLimit, client_key
from portal.catalogue import describer
from portal.catalogue.describer import MIB, Describer, PageDescription, PageInput
from portal.catalogue.forms import RecordForm, ValueRow
from portal.common.downloads import download
from portal.common.error_responses import RateLimitExceeded
from portal.common.permissions import PortalRequest

SIGNING_SALT = "portal.catalogue.generator"
MAX_PASTED = 4 * MIB
RATE = RateLimit("describe", 300, timedelta(hours=1))
OFFERED = 30
MAX_OFFERED_LINKS = 200
Offers = dict[str, list[dict[str, str]]]
"""The suggested values that a click adds, by kind: statements as JSON, each with a `note`."""


def describe_input(request: PortalRequest, page_input: PageInput) -> PageDescription:
    RATE.spend(client_key(request))
    return Describer.in_force().describe(page_input)


def input_from_html(html: str, url: str) -> PageInput:
    body = html.encode(errors="replace")
    if len(body) > MAX_PASTED:
        raise Refusal(_("Pasted HTML can have at most %(limit)d MiB.") % {"limit": MAX_PASTED // MIB})
    return PageInput(body, typed_url(url) if url.strip() else "", "text/html; charset=utf-8")


def input_from_url(request: PortalRequest, address: str, *, live: bool) -> PageInput:
    url = typed_url(address)
    if live:
        _require_account(request)
        RATE.spend(client_key(request))
        return describer.live_input(url)
    if page_input := describer.archived_input(address, request.policy):
        return page_input
    raise Refusal(_("The archive has no page at %(url)s.") % {"url": url[:200]})


def _require_account(request: PortalRequest) -> None:
    if not request.user.is_authenticated:
        raise PermissionDenied(_("Sign in to describe a file or a live page."))


def _input_of(request: PortalRequest) -> PageInput:
    data = request.POST if request.method == "POST" else request.GET
    if upload := request.FILES.get("file"):
        _require_account(request)
        return describer.file_input(upload.read(describer.MAX_FILE + 1), upload.name or "")
    if "html" in request.POST:
        return input_from_html(request.POST["html"], data.get("url", ""))
    return input_from_url(request, data.get("url", ""), live="live" in request.POST)


@require_http_methods(["GET", "HEAD", "POST"])
def generator(request: PortalRequest) -> HttpResponse:
    if request.method != "POST" and "url" not in request.GET:
        return render(request, "catalogue/generator.html")
    try:
        found = describe_input(request, _input_of(request))
    except (Refusal, PermissionDenied) as refusal:
        status = 429 if isinstance(refusal, RateLimitExceeded) else 400 if isinstance(refusal, Refusal) else 403
        context = {"problem": refusal, "typed": request.POST or request.GET}
        response = render(request, "catalogue/generator.html", context, status=status)
        if isinstance(refusal, RateLimitExceeded):
            response["Retry-After"] = refusal.seconds
        return response
    links = [statement for statement in found.statements if statement.source is Source.LINKS]
    chosen = [statement for statement in found.statements if statement.source is not Source.LINKS]
    chosen += top_relations(links, found.url)
    violations = found.extraction.breaches if found.extraction else []
    form = RecordForm.from_statements(chosen)
    return _editor(request, form, found.url, _offers(found.content, links), violations=violations)


@require_POST
def generated(request: PortalRequest) -> HttpResponseBase:
    form = RecordForm.from_post(request.POST)
    try:
        url, offers = signing.loads(request.POST.get("page", ""), salt=SIGNING_SALT)
    except signing.BadSignature:
        problem = _("This form no longer knows its page’s address. Your values are kept: generate the record again.")
        return _editor(request, form, "", {}, problem=problem)
    if added := request.POST.get("add"):
        for offered in offers.values():
            form.rows.extend(ValueRow(Statement.from_json(offer)) for offer in offered if offer["key"] == added)
    try:
        form.check()
    except Refusal as refusal:
        return _editor(request, form, url, offers, problem=refusal)
    if added:
        return _editor(request, form, url, offers)
    record = ExportRecord(url, list(form.statements))
    if name := request.POST.get("download"):
        chosen = get_format(name, GENERATED)
        return download(f"record.{chosen.extension}", chosen.write([record]), chosen.content_type)
    outputs = [(FORMATS[name], b"".join(FORMATS[name].write([record])).decode()) for name in GENERATED]
    return _editor(request, form, url, offers, outputs=outputs)


def _editor(request: PortalRequest, form: RecordForm, url: str, offers: Offers, **more: Any) -> HttpResponse:
    # Nothing is stored, so what is known of the page travels with the form.
    page = signing.dumps([url, offers], salt=SIGNING_SALT, compress=True)
    taken = {statement.value.casefold() for statement in form.statements}
    titles = {
        "classes": _("Suggested UDC"),
        "frequent": _("Frequent words"),
        "bold": _("Bold words"),
        EXTERNAL: _("External links"),
        INTERNAL: _("Internal links"),
    }

    def row(offer: dict[str, str]) -> tuple[dict[str, str], ValueRow, bool]:
        return offer, ValueRow(Statement.from_json(offer)), offer["value"].casefold() in taken

    aside = [(title, list(map(row, offers[kind]))) for kind, title in titles.items() if offers.get(kind)]
    context = {"form": form, "url": url, "page": page, "aside": aside, **more}
    return render(request, "catalogue/generated.html", context, status=400 if "problem" in more else 200)


def _offers(content: Content, links: list[Statement]) -> Offers:
    from classify.udc.suggestions import suggest_for

    def word(text: str, source: Source, scheme: str = "") -> Statement:
        return Statement(Element.SUBJECT, text, source, scheme)

    terms = sorted(ranked_terms(content, current_frequencies()), key=lambda term: -term.count)
    bold = dict.fromkeys(text.strip(" .,:;") for text in content.bold if 2 < len(text) <= 60)
    noted = {
        "classes": [(word(udc.notation, Source.LIBRARIAN, UDC), udc.label) for udc in suggest_for(content)],
        "frequent": [(word(term.label, Source.WORDS), f"{term.count}×") for term in terms[:OFFERED] if term.count > 1],
        "bold": [(word(text, Source.TEXT), "") for text in bold if text][:OFFERED],
    }
    for kind in (EXTERNAL, INTERNAL):
        noted[kind] = [(link, "") for link in links if link.scheme == kind][:MAX_OFFERED_LINKS]
    return {
        kind: [value.as_json() | {"note": note, "key": f"{kind}-{place}"} for place, (value, note) in enumerate(found)]
        for kind, found in noted.items()
    }
