from django.urls import path

from portal.access import views

urlpatterns = [
    path("rules", views.rules, name="rules"),
    path("rules/new", views.new_rule, name="new-rule"),
    path("rules/log", views.log, name="log"),
    path("rules/<int:id>/lift", views.lift_rule, name="lift-rule"),
    path("report/<slug:id>", views.report, name="report"),
    path("reports", views.reports, name="reports"),
    path("reports/<int:id>/close", views.close, name="close-report"),
]
