from django.urls import path
from django.views.generic import TemplateView

from portal.api import api

urlpatterns = [
    path("", TemplateView.as_view(template_name="base.html"), name="home"),
    path("api/v1/", api.urls),
]
