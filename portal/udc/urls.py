from django.urls import path, re_path

from portal.udc import annif_api
from portal.udc.views import panel, publications, review, tree

urlpatterns = [
    path("udc", tree.tree, name="udc"),
    re_path(r"^udc/(?P<notation>[0-9][0-9.]{0,29})$", tree.tree, name="udc-class"),
    path("udc/review", review.waiting, name="udc-review"),
    path("udc/review/accept", review.accept_in_bulk, name="udc-accept"),
    path("udc/review/<slug:resource_id>", panel.decide, name="udc-decide"),
    path("udc/suggest", publications.classify, name="udc-suggest"),
    path("udc/quality", review.quality, name="udc-quality"),
    path("udc/train", review.train, name="udc-train"),
    path("v1/", annif_api.information, name="annif"),
    path("v1/vocabs", annif_api.vocabularies, name="annif-vocabs"),
    path("v1/detect-language", annif_api.detect_language, name="annif-language"),
    path("v1/projects", annif_api.projects, name="annif-projects"),
    path("v1/projects/<str:project_id>", annif_api.project, name="annif-project"),
    path("v1/projects/<str:project_id>/suggest", annif_api.suggest, name="annif-suggest"),
    path("v1/projects/<str:project_id>/suggest-batch", annif_api.suggest_batch, name="annif-suggest-batch"),
    path("v1/projects/<str:project_id>/learn", annif_api.learn, name="annif-learn"),
]
