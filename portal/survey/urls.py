from django.urls import path

from portal.survey import views

urlpatterns = [
    path("survey", views.index, name="survey"),
    path("survey/<str:name>", views.report, name="survey-report"),
    path("survey/<str:name>/domains.csv", views.domains_csv, name="survey-csv"),
    path("survey/<str:name>/domains/<str:host>", views.domain, name="survey-domain"),
    path("survey/<str:name>/links", views.links, name="survey-links"),
    path("survey/<str:name>/links.csv", views.links_csv, name="survey-links-csv"),
    path("survey/<str:name>/links.gexf", views.links_gexf, name="survey-gexf"),
    path("harvest", views.harvest, name="harvest"),
]
