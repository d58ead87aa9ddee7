from collections.abc import Callable
from typing import Any

from django.urls import URLPattern, path
from django.views.generic import TemplateView

from portal.studies.views import external, studies


def with_csv(route: str, view: Callable[..., Any], name: str, /, **given: str) -> list[URLPattern]:
    return [path(f"{route}.csv", view, {**given, "csv": True}, name=f"{name}-csv"), path(route, view, given, name=name)]


urlpatterns = [
    path("studies", TemplateView.as_view(template_name="studies/index.html"), name="studies"),
    *(url for name in studies.PAGES for url in with_csv(f"studies/{name}", studies.study, f"study-{name}", name=name)),
    *with_csv("studies/changes", studies.changes, "study-changes"),
    *with_csv("studies/similar", studies.pasted, "study-text"),
    *with_csv("documents/<slug:id>/similar", studies.similar, "similar"),
    *with_csv("sites/<str:host>/related", studies.related, "related-sites"),
    path("studies/outside", external.origins, name="outside"),
    path("studies/outside/<str:name>", external.act, name="outside-action"),
]
