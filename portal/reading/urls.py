from django.urls import path
from django.views.generic import TemplateView

from portal.api import api
from portal.reading import browsing, documents, searching
from portal.reading.reference import api_reference

robots = TemplateView.as_view(template_name="reading/robots.txt", content_type="text/plain; charset=utf-8")

urlpatterns = [
    path("", browsing.home, name="home"),
    path("search", searching.results, name="search"),
    path("search/advanced", searching.advanced, name="advanced-search"),
    path("search/export.csv", searching.export, {"form": "csv"}, name="search-csv"),
    path("search/export.jsonl", searching.export, {"form": "jsonl"}, name="search-jsonl"),
    path("documents/<slug:id>", documents.document, name="document"),
    path("collections", browsing.collections, name="collections"),
    path("collections/<str:name>", browsing.collection, name="collection"),
    path("collections/<str:name>/edit", browsing.edit_collection, name="edit-collection"),
    path("sites", browsing.sites, name="sites"),
    path("sites/<str:host>", browsing.site, name="site"),
    path("help", TemplateView.as_view(template_name="reading/help.html"), name="help"),
    path("robots.txt", robots, name="robots"),
    path("api/v1/docs", api_reference, name="api-reference"),
    path("api/v1/", api.urls),
]
