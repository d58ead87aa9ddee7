from django.urls import path, re_path

from portal.catalogue.oai.views import oai
from portal.catalogue.views import generator, queue, records, review

RESOURCE = r"(?P<resource_id>[0-9a-f]{20})"

urlpatterns = [
    path("generator", generator.generator, name="generator"),
    path("generator/record", generator.generated, name="generated"),
    path("records", records.records, name="records"),
    path("records/export", records.export, name="export-records"),
    re_path(rf"^records/{RESOURCE}$", records.record, name="record"),
    path("review", queue.queue, name="review"),
    path("review/add", queue.add, name="review-add"),
    path("review/approve", queue.approve_many, name="review-approve"),
    path("review/undo", queue.undo, name="review-undo"),
    re_path(rf"^review/{RESOURCE}$", review.review, name="review-record"),
    path("oai", oai, name="oai"),
]
