from django.urls import path
from django.views.generic import TemplateView

from portal.api import api
from portal.reading.views import browse, documents, search, synonyms
from portal.reading.views.api_reference import api_reference

robots = TemplateView.as_view(template_name="reading/robots.txt", content_type="text/plain; charset=utf-8")

urlpatterns = [
    path("", browse.home, name="home"),
    path("search", search.results, name="search"),
    path("search/advanced", search.advanced, name="advanced-search"),
    path("search/export.csv", search.export, {"form": "csv"}, name="search-csv"),
    path("search/export.jsonl", search.export, {"form": "jsonl"}, name="search-jsonl"),
    path("synonyms", synonyms.synonyms, name="synonyms"),
    path("synonyms/<int:id>", synonyms.edit_group, name="synonym-group"),
    path("documents/<slug:id>", documents.document, name="document"),
    path("collections", browse.collections, name="collections"),
    path("collections/<str:name>", browse.collection, name="collection"),
    path("collections/<str:name>/edit", browse.edit_collection, name="edit-collection"),
    path("sites", browse.sites, name="sites"),
    path("sites/<str:host>", browse.site, name="site"),
    path("help", TemplateView.as_view(template_name="reading/help.html"), name="help"),
    path("robots.txt", robots, name="robots"),
    path("api/v1/docs", api_reference, name="api-reference"),
    path("api/v1/", api.urls),
]
