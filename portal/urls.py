from django.apps import apps
from django.urls import include, path
from django.utils.module_loading import module_has_submodule

AREAS = [app for app in apps.get_app_configs() if app.name.startswith("portal.")]

urlpatterns = [path("", include(f"{app.name}.urls")) for app in AREAS if module_has_submodule(app.module, "urls")]
