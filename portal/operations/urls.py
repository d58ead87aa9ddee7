from django.urls import path

from portal.operations import monitoring

urlpatterns = [
    path("healthz", monitoring.healthz, name="healthz"),
]
