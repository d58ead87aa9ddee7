from django.urls import path, re_path

from portal.preservation import views

CAPTURE = "^captures/(?P<capture_id>[0-9a-f]{32})"

urlpatterns = [
    path("preservation", views.overview, name="preservation"),
    path("preservation/verify", views.verify, name="verify"),
    path("preservation/checks/<int:verification_id>", views.verification, name="verification"),
    path("preservation/purges", views.purges, name="purges"),
    re_path(f"{CAPTURE}/convert$", views.convert, name="convert"),
    re_path(f"{CAPTURE}/pdf$", views.pdf_copy, name="capture-pdf"),
]
