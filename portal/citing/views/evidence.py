"""A link's downloads and certificate, the archive's public keys, and the page that checks a package."""

from datetime import timedelta
from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import render
from django.utils import translation
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_safe

from ingest.exceptions import Refusal
from perma.evidence.certificate import make_certificate
from perma.evidence.downloads import contents_of
from perma.evidence.keys import published_keys
from perma.evidence.verification import check_package
from portal.accounts.rate_limits import RateLimit, client_key
from portal.citing.link_access import link_by_code, open_link, with_notices
from portal.common.error_responses import refuse
from portal.common.permissions import PortalRequest
from portal.middleware.request_size import MIB_FOR_A_PACKAGE

CERTIFICATES = RateLimit("certificates", 600, timedelta(hours=1))
CHECKS = RateLimit("package checks", 120, timedelta(hours=1))


class PackageForm(forms.Form):
    file = forms.FileField(label=gettext_lazy("The package (.wacz)"), widget=forms.FileInput({"accept": ".wacz,.zip"}))

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        limit = {"limit": MIB_FOR_A_PACKAGE}
        self.fields["file"].help_text = _("At most %(limit)d MiB. The archive does not keep it.") % limit


@require_safe
@with_notices
def download(request: PortalRequest, code: str, extension: str) -> HttpResponseBase:
    return open_link(link_by_code(code), request.policy).download(request, extension)


@require_safe
@with_notices
def certificate(request: PortalRequest, code: str) -> HttpResponseBase:
    opened = open_link(link_by_code(code), request.policy)
    opened.require_readable()
    language, languages = request.GET.get("lang", "").lower() or translation.get_language(), dict(settings.LANGUAGES)
    if language not in languages:
        raise Refusal(_("The language is one of: %(list)s.") % {"list": ", ".join(languages)})
    CERTIFICATES.spend(client_key(request))
    with translation.override(language):
        body = make_certificate(contents_of(opened.link, opened.policy))
    disposition = content_disposition_header(True, f"{opened.link.code}-certificate-{language}.pdf") or ""
    headers = {"Content-Disposition": disposition, "Content-Language": language}
    return HttpResponse(body, content_type="application/pdf", headers=headers)


@require_safe
def keys(request: PortalRequest) -> HttpResponseBase:
    archive = {"name": settings.HRAMBA_NAME, "url": settings.HRAMBA_BASE_URL}
    return JsonResponse(archive | {"keys": [key.as_json() for key in published_keys()]})


@csrf_exempt  # A check changes nothing, and is the same for everybody.
@require_http_methods(["GET", "HEAD", "POST"])
def evidence(request: PortalRequest) -> HttpResponseBase:
    form, check = PackageForm(), None
    if request.method == "POST":
        CHECKS.spend(client_key(request))
        form = PackageForm(request.POST, request.FILES)
        check = check_package(form.cleaned_data["file"].file) if form.is_valid() else None
        if request.get_preferred_type(["text/html", "application/json"]) == "application/json":
            return JsonResponse(check.as_json()) if check else refuse(request, str(form.errors["file"][0]), 400)
    context = {"form": form, "check": check, "keys": published_keys()}
    return render(request, "citing/evidence.html", context, status=400 if form.errors else 200)
