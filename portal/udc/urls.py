from django.urls import path, re_path

from portal.udc import annif, browsing, panel, publications, reviewing

urlpatterns = [
    path("udc", browsing.tree, name="udc"),
    re_path(r"^udc/(?P<notation>[0-9][0-9.]{0,29})$", browsing.tree, name="udc-class"),
    path("udc/review", reviewing.waiting, name="udc-review"),
    path("udc/review/accept", reviewing.accept_in_bulk, name="udc-accept"),
    path("udc/review/<slug:resource_id>", panel.decide, name="udc-decide"),
    path("udc/suggest", publications.classify, name="udc-suggest"),
    path("udc/quality", reviewing.quality, name="udc-quality"),
    path("udc/train", reviewing.train, name="udc-train"),
    path("v1/", annif.information, name="annif"),
    path("v1/vocabs", annif.vocabularies, name="annif-vocabs"),
    path("v1/detect-language", annif.detect_language, name="annif-language"),
    path("v1/projects", annif.projects, name="annif-projects"),
    path("v1/projects/<str:project_id>", annif.project, name="annif-project"),
    path("v1/projects/<str:project_id>/suggest", annif.suggest, name="annif-suggest"),
    path("v1/projects/<str:project_id>/suggest-batch", annif.suggest_batch, name="annif-suggest-batch"),
    path("v1/projects/<str:project_id>/learn", annif.learn, name="annif-learn"),
]
