from django.urls import path

from portal.operations.views import dashboard, files, monitoring

urlpatterns = [
    path("healthz", monitoring.healthz, name="healthz"),
    path("metrics", monitoring.metrics, name="metrics"),
    path("operations", dashboard.dashboard, name="dashboard"),
    path("operations/intake", dashboard.intake, name="intake"),
    path("operations/folders/<int:id>/stop", dashboard.stop_watching, name="stop-watching"),
    path("operations/files", files.files, name="files"),
    path("operations/files/<slug:sha256>", files.file, name="file"),
    path("operations/jobs", dashboard.jobs, name="jobs"),
    path("operations/reindex", dashboard.reindex, name="reindex"),
    path("jobs/<uuid:id>", dashboard.job, name="job"),
    path("jobs/<uuid:id>/retry", dashboard.retry, name="retry-job"),
]
