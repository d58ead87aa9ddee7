"""The OAI-PMH endpoint."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods


@csrf_exempt
@require_http_methods(["GET", "HEAD", "POST"])
def oai(request: HttpRequest) -> HttpResponse:
    from portal.catalogue.oai.verbs import reply_to

    data = request.POST if request.method == "POST" else request.GET
    return HttpResponse(reply_to(data), content_type="text/xml; charset=utf-8")
