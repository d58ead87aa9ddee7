from django.urls import path
from django.views.generic import TemplateView

from portal.api import api
from portal.reading.reference import api_reference

urlpatterns = [
    path("", TemplateView.as_view(template_name="base.html"), name="home"),
    path("api/v1/docs", api_reference, name="api-reference"),
    path("api/v1/", api.urls),
]
