"""The REST API: the `router` of each portal app's `api.py`, under `/api/v1/`."""

from importlib import import_module

from django.apps import apps
from django.http import HttpRequest, HttpResponse
from django.utils.module_loading import module_has_submodule
from ninja import NinjaAPI

from portal.common.error_responses import response_for_error

api = NinjaAPI(
    title="Hramba",
    version="1",
    description="Search, read, cite and catalogue the web archive. A refusal is JSON with its cause in `detail`.",
    urls_namespace="api",
    docs_url=None,
)


@api.exception_handler(Exception)
def handle_error(request: HttpRequest, error: Exception) -> HttpResponse:
    response = response_for_error(request, error)
    if response is None:
        raise error
    return response


for app in apps.get_app_configs():
    if app.name.startswith("portal.") and app.module and module_has_submodule(app.module, "api"):
        api.add_router("", import_module(f"{app.name}.api").router)
