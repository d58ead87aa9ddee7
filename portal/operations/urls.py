from django.urls import path

from portal.operations import monitoring, views

urlpatterns = [
    path("healthz", monitoring.healthz, name="healthz"),
    path("metrics", monitoring.metrics, name="metrics"),
    path("operations", views.dashboard, name="dashboard"),
    path("operations/intake", views.intake, name="intake"),
    path("operations/folders/<int:id>/stop", views.stop_watching, name="stop-watching"),
    path("operations/files", views.files, name="files"),
    path("operations/jobs", views.jobs, name="jobs"),
    path("operations/reindex", views.reindex, name="reindex"),
    path("jobs/<uuid:id>", views.job, name="job"),
    path("jobs/<uuid:id>/retry", views.retry, name="retry-job"),
]
