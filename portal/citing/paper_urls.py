from django.urls import path

from portal.citing.views import papers

urlpatterns = [
    path("snapshot/batches", papers.upload, name="batches"),
    path("snapshot/papers/<str:key>", papers.review, name="review-paper"),
    path("snapshot/papers/<str:key>/discard", papers.discard, name="discard-paper"),
]
